export { GeminiClient } from './client.ts';
export { GeminiContentBuilder } from './content.ts';
export { AuthenticationError } from './failure.ts';
export type { CallOptions, Message, Model, ModelReply, ModelRequest } from './model.ts';
export { createAuthenticatedModel } from './open.ts';
export { GeminiRequest, type GeminiResponse } from './request.ts';
