// What `import ... from 'zod'` gives a skill.
export * from 'zod';
export { default } from 'zod';
