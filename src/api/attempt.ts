import { z } from 'zod';
import { countsSchema, healthSchema, healthStateSchema } from './health.ts';
import { digestSchema, timeSchema } from './primitives.ts';
import { rolloutSchema } from './release-spec.ts';
import { admittedSchema, revisionSchema } from './revision.ts';
import { boundaries, reasonSchema } from './verdict.ts';

export const thresholdsSchema = z.object({
  rollout: rolloutSchema.describe('A copy of spec.rollout.'),
  health: healthSchema.describe('A copy of spec.health.'),
});

export const causeSchema = z.object({
  reason: reasonSchema.describe('A stable reason code.'),
  message: z.string().describe('What was measured, in plain words.'),
  boundary: z.enum(boundaries).optional().describe('The boundary that did not pass.'),
});
/** Why a release holds or rolls back. */
export type Cause = z.infer<typeof causeSchema>;

export const timelineSchema = z.array(
  z.object({
    at: timeSchema.describe('When.'),
    weight: z.number().describe("The candidate's percent of traffic from then on."),
    stable: countsSchema.describe("Stable's totals until then."),
    candidate: countsSchema.describe("The candidate's totals until then."),
  }),
);
export type Timeline = z.infer<typeof timelineSchema>;

export const attemptSchema = z.object({
  id: z.string().describe('Identifies the attempt. Evidence and samples belong to one.'),
  candidate: revisionSchema.describe('The revision on trial.'),
  previous: admittedSchema.optional().describe('The revision that the candidate replaced, once promoted.'),
  returning: admittedSchema
    .optional()
    .describe('The candidate as it was once admitted, if a rollback returns to it.'),
  startedAt: timeSchema.describe('When the attempt began; its deadline counts from here.'),
  thresholds: thresholdsSchema.describe('The settings as they were when the attempt began.'),
  thresholdsDigest: digestSchema.describe('Their digest.'),
  probeKey: z.string().describe('The random header value that selects the probe rules.'),
  stage: z
    .enum(['Probing', 'Shifting', 'Watching', 'Withdrawing', 'Draining', 'Restoring'])
    .describe('Where the attempt stands. The last three retire the revision that lost.'),
  stageSince: timeSchema.describe('When that stage began.'),
  replicas: z.int().min(0).describe('How many pods the candidate is given.'),
  servingSince: timeSchema
    .optional()
    .describe("Since when the candidate's Service has had the ready pods for its weight."),
  step: z
    .object({
      number: z.int().min(1).describe('Counted from 1.'),
      weight: z.number().describe("The candidate's percent of traffic."),
      startedAt: timeSchema.describe('When this step began.'),
      firstStartedAt: timeSchema.describe('When the first step began; samples count from here.'),
      trafficSince: timeSchema.optional().describe('When the first step above 0% began.'),
    })
    .optional()
    .describe('The current step, once traffic is split.'),
  targetProbedAt: timeSchema
    .optional()
    .describe('A recent time at which the rollback target passed its probes.'),
  health: healthStateSchema.optional().describe('The samples counted so far.'),
  timeline: timelineSchema.optional().describe('A bounded sketch of weight and errors over time.'),
  splitVersions: z
    .array(z.string())
    .optional()
    .describe('If set, only requests in these protocol versions are split, and the others stay on stable.'),
  cutover: z
    .enum(['declaredCalls', 'approval'])
    .optional()
    .describe('If set, no request can be split, and this gates the promotion.'),
  contestedAt: timeSchema
    .optional()
    .describe('When the controller stopped writing the route, because it was reverted again and again.'),
  paused: z.boolean().optional().describe('Set by the pause command.'),
  approval: z
    .object({
      before: z.enum(['step', 'promotion']).describe('What needs it.'),
      granted: z.boolean().describe('Whether the approve command has come.'),
    })
    .optional()
    .describe('The approval that the next move needs.'),
  order: z
    .enum(['Promotion', 'ForcePromotion', 'ForceRollback'])
    .optional()
    .describe('What a command has asked for.'),
  failure: causeSchema.optional().describe('Why the candidate must go, while the rollback is held.'),
});
export type Attempt = z.infer<typeof attemptSchema>;
export type Stage = Attempt['stage'];
