export type { CustomInput, CustomVerdict } from './grading/custom.ts';
export type { CaseResult, CheckResult, Reporter, RunReport } from './results.ts';
export { SkillEval, TriggerEval, UnitEval } from './skill-eval.ts';
