// What Helm accepts as the chart's values. deploy/chart/values.yaml says what each one means.
import { z } from 'zod';
import { durationSchema } from '../src/api/duration.ts';

const orEmpty = (pattern: string) => z.string().regex(new RegExp(`^(${pattern})?$`));
const label = '[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?';
const objectName = orEmpty('[a-z0-9]([-.a-z0-9]*[a-z0-9])?');
const url = 'https?://\\S+';
const duration = durationSchema;
const objects = z.array(z.looseObject({}));
const labels = z.record(z.string(), z.string());
const enabled = z.boolean();

const values = z.strictObject({
  // Helm adds this one when the chart is another's dependency.
  global: z.looseObject({}).optional(),
  image: z.strictObject({ repository: z.string().min(1), tag: z.string() }),
  replicas: z.int().min(0).max(100),
  watchNamespace: orEmpty(label),
  selector: z.string(),
  gatewayNamespaces: z.array(z.string().regex(new RegExp(`^${label}$`))),
  // `helm upgrade --reuse-values` from 0.1.0 brings no unconfinedChecks.
  prometheus: z.strictObject({ url: orEmpty(url), unconfinedChecks: z.boolean().optional() }),
  allowedUrls: z.array(z.string().regex(new RegExp(`^${url}$`))),
  attestation: z.strictObject({ trustConfigMap: objectName, trustOwnKey: z.boolean(), lifetime: duration }),
  registry: z.strictObject({ url: orEmpty(url), tokenSecret: objectName, interval: duration }),
  evidence: z.strictObject({ count: z.int().min(1).max(100_000), age: duration }),
  alerts: z.strictObject({ tokenSecret: objectName }),
  notifications: z.strictObject({ secret: objectName }),
  extraEnv: objects,
  extraArgs: z.array(z.string()),
  extraVolumes: objects,
  extraVolumeMounts: objects,
  resources: z.looseObject({}).optional(),
  imagePullSecrets: z.array(z.strictObject({ name: z.string() })),
  nodeSelector: labels,
  tolerations: objects,
  priorityClassName: objectName,
  admissionPolicy: z.boolean(),
  aggregateRoles: z.boolean(),
  uninstallHooks: z.boolean(),
  podDisruptionBudget: z.strictObject({ enabled }),
  serviceMonitor: z.strictObject({ enabled, labels, interval: orEmpty('([0-9]+(ms|s|m|h))+') }),
  networkPolicy: z.strictObject({ enabled, from: objects, egress: objects }),
});

export const valuesSchema = z.toJSONSchema(values, { target: 'draft-7' });
