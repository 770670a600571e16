import * as z from 'zod';
import { isPlaceholder, lengthFault } from '../skills/design/standard.ts';

/** A description that a model wrote, fit to be a skill's. */
export const Description = z
  .string()
  .trim()
  .min(1, 'cannot be empty')
  .superRefine((text, context) => {
    const fault = isPlaceholder(text) ? 'is a placeholder' : lengthFault('description', text);
    if (fault) context.addIssue(fault);
  });
