image:
  # Build it from the Dockerfile and push it to a registry of yours.
  repository: canarygate
  # Defaults to the chart's appVersion.
  tag: ''

# One leads; the others stand by, and also receive alerts.
replicas: 2

# Look after this namespace alone, with Roles in place of ClusterRoles. Empty for the whole cluster.
watchNamespace: ''
# Look after the releases with these labels alone, such as `shard=a`.
selector: ''
# Read Gateways only here and in watchNamespace. With both empty, everywhere.
gatewayNamespaces: []

prometheus:
  # Required: the Prometheus that scrapes the gateway or the pods.
  url: ''
  # Lets every release's health.checks read any series, not only its namespace's. For one tenant, or MetricsQL.
  unconfinedChecks: false

# URLs that a release may name as a hop or as its gateway.
allowedUrls: []

attestation:
  # A ConfigMap in the controller's namespace with the key `trust.json`, a JWKS. It demands an outside signer.
  trustConfigMap: ''
  # With trustConfigMap: the controller still attests where no outside token verifies.
  trustOwnKey: false
  # Of the controller's own attestations, which it renews at half of this.
  lifetime: 24h

registry:
  # An MCP Registry, in which a rollback target must be active if its release sets attestation.registryName.
  url: ''
  # A Secret in the controller's namespace with the key `token`, if the Registry needs a bearer token.
  tokenSecret: ''
  interval: 1m

# For each release. What a rollback target depends on is kept regardless.
evidence:
  count: 50
  age: 2160h

alerts:
  # A Secret in the controller's namespace with the key `token`. It turns the Alertmanager receiver on.
  tokenSecret: ''

notifications:
  # A Secret in the controller's namespace with the key `notifications.yaml`, which lists the receivers.
  secret: ''

# Such as HTTPS_PROXY, for notifications.
extraEnv: []

# Further arguments of `canarygate controller`, and the volumes for the files that they name.
extraArgs: []
extraVolumes: []
extraVolumeMounts: []

resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 768Mi }

imagePullSecrets: []
nodeSelector: {}
tolerations: []
priorityClassName: ''

# Refuses to unpause a managed Deployment. It is cluster-scoped, also with watchNamespace.
admissionPolicy: true
# Adds the viewer and operator roles to Kubernetes' own view, edit and admin. Not with watchNamespace.
aggregateRoles: true
# Two Jobs: before `helm uninstall` the attempts are rolled back, and after it the finalizers are dropped.
uninstallHooks: true

podDisruptionBudget:
  enabled: false

# For the Prometheus Operator. It replaces the pods' prometheus.io annotations.
serviceMonitor:
  enabled: false
  labels: {}
  interval: ''

networkPolicy:
  enabled: false
  # The peers that may connect: Prometheus and Alertmanager. Empty for nobody.
  from: []
  # Egress rules. Empty leaves egress open; docs/install.md lists what the controller must reach.
  egress: []
