/** Apart from the renderers, so that `--help` can list them without loading any. */
export const formats = ['text', 'json', 'junit', 'markdown', 'html'] as const;
export type Format = (typeof formats)[number];
