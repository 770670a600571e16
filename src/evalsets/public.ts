export type {
  CaseInput,
  ConversationCaseInput,
  DirectCaseInput,
  ExpectInput,
  TriggerCaseInput,
} from './form.ts';
