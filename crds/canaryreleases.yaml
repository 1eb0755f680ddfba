# Generated from src/api by make generate.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: canaryreleases.canarygate.dev
spec:
  group: canarygate.dev
  scope: Namespaced
  names:
    kind: CanaryRelease
    singular: canaryrelease
    plural: canaryreleases
    shortNames:
      - crel
    categories:
      - canarygate
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Phase
          jsonPath: .status.phase
        - type: number
          name: Weight
          jsonPath: .status.weight
        - type: string
          name: Stable
          jsonPath: .status.stable.version
        - type: string
          name: Candidate
          jsonPath: .status.attempt.candidate.version
        - type: string
          name: Reason
          jsonPath: .status.reason
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
        - type: string
          name: Message
          jsonPath: .status.message
          priority: 1
      schema:
        openAPIV3Schema:
          description: Releases each new revision of an MCP server on wire evidence, health and a verified way back.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - routeRef
              x-kubernetes-validations:
                - rule: has(self.targetRef) != has(self.backends)
                  message: set either targetRef or backends
                - rule: has(self.targetRef) == has(oldSelf.targetRef)
                  message: cannot change between targetRef and backends; delete the release and create another
                - rule: self.health.whenQuiet != 'declaredCalls' || size(self.conformance.calls) > 0
                  message: "health.whenQuiet: declaredCalls needs conformance.calls"
              description: What to release, and how.
              properties:
                targetRef:
                  description: The Deployment that runs the MCP server.
                  type: object
                  required:
                    - name
                  properties:
                    apiVersion:
                      description: Only apps/v1 is supported.
                      type: string
                      enum:
                        - apps/v1
                    kind:
                      default: Deployment
                      description: Only Deployments are supported.
                      type: string
                      enum:
                        - Deployment
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: cannot be changed; delete the release and create another
                      description: The Deployment's name, in the release's namespace.
                backends:
                  description: In place of targetRef, where another operator owns the pods.
                  type: object
                  required:
                    - stable
                    - candidate
                  x-kubernetes-validations:
                    - rule: self.stable != self.candidate
                      message: stable and candidate must be two Services
                  properties:
                    stable:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: cannot be changed; delete the release and create another
                      description: The Service that the route names.
                    candidate:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: cannot be changed; delete the release and create another
                      description: The Service behind which new revisions appear.
                routeRef:
                  type: object
                  required:
                    - name
                  description: The HTTPRoute that carries the server's traffic.
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: cannot be changed; delete the release and create another
                      description: The HTTPRoute's name, in the release's namespace.
                    service:
                      description: The backend whose traffic is split. By default, the one that selects the Deployment's pods.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    port:
                      description: That backend's port, if the route uses several.
                      type: integer
                      minimum: 1
                      maximum: 65535
                    host:
                      description: The Host header of probes. By default, the route's first hostname.
                      type: string
                      maxLength: 259
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?(:[0-9]{1,5})?$
                    gatewayURL:
                      description: Where the controller reaches the gateway, if not at the Gateway's address. The controller's --allow-url must list it.
                      type: string
                      maxLength: 300
                      pattern: ^https?:\/\/[^/?#@\s]+\/?$
                protocol:
                  description: Where and how the server speaks MCP.
                  default:
                    path: /mcp
                    policy: strict
                    legacyVersions: []
                  type: object
                  x-kubernetes-validations:
                    - rule: self.policy != 'fallback' || size(self.legacyVersions) > 0
                      message: policy fallback needs at least one entry in legacyVersions
                  properties:
                    path:
                      default: /mcp
                      description: The path of the MCP endpoint.
                      type: string
                      maxLength: 512
                      pattern: ^\/[!-~]*$
                    policy:
                      default: strict
                      description: strict demands 2026-07-28. fallback also admits a server that only serves legacyVersions.
                      type: string
                      enum:
                        - strict
                        - fallback
                    legacyVersions:
                      default: []
                      description: Earlier protocol versions that clients still use. Each one is probed.
                      maxItems: 4
                      type: array
                      items:
                        type: string
                        enum:
                          - "2025-11-25"
                          - "2025-06-18"
                          - "2025-03-26"
                          - "2024-11-05"
                conformance:
                  description: What the probes check beyond the protocol.
                  default:
                    calls: []
                    hops: []
                    acceptChangesTo: []
                    pedantic: false
                    sdkAdditiveFields: ignore
                    redactKeys: []
                  type: object
                  properties:
                    calls:
                      default: []
                      description: The only tools that are ever executed. They run in every round, so choose harmless ones.
                      maxItems: 16
                      type: array
                      items:
                        type: object
                        required:
                          - tool
                        properties:
                          tool:
                            type: string
                            minLength: 1
                            maxLength: 512
                            description: The name of the tool.
                          arguments:
                            default: {}
                            description: Its arguments. They never appear in evidence.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          clientCapabilities:
                            description: Capabilities to declare, for a tool that asks for input or answers with a task.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          expect:
                            description: What the result must look like, beyond matching the outputSchema of the tool.
                            type: object
                            properties:
                              isError:
                                description: Whether the tool must report an error. By default, not.
                                type: boolean
                              textContains:
                                description: Text that the result must contain.
                                type: string
                                minLength: 1
                                maxLength: 1024
                              structuredContent:
                                description: Members that the structured result must have.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                    hops:
                      default: []
                      description: MCP URLs of further proxies in front of the gateway, nearest first.
                      maxItems: 4
                      type: array
                      items:
                        type: string
                        maxLength: 2048
                        pattern: ^https?:\/\/[!-~]+$
                    acceptChangesTo:
                      default: []
                      description: Tools, prompts and resource templates whose breaking change is intended.
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 512
                    pedantic:
                      default: false
                      description: Treat every warning as a failure.
                      type: boolean
                    sdkAdditiveFields:
                      default: ignore
                      description: Whether an SDK may drop fields that the protocol does not define. A hop never may.
                      type: string
                      enum:
                        - ignore
                        - forward
                    redactKeys:
                      default: []
                      description: Further keys whose values stay out of evidence, in any spelling.
                      maxItems: 64
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 128
                    credentialsSecret:
                      description: A Secret with the probes' credentials. The namespace must let the controller get it.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                rollout:
                  description: How traffic moves.
                  default:
                    deadline: 30m
                    watchAfterPromotion: 10m
                    drain: 15s
                  type: object
                  properties:
                    steps:
                      description: The candidate's percent of traffic at each step. By default they follow the measured traffic.
                      minItems: 1
                      maxItems: 20
                      type: array
                      x-kubernetes-validations:
                        - rule: self.map(step, double(step)).isSorted()
                          message: steps must not decrease
                      items:
                        type: number
                        minimum: 0
                        maximum: 100
                        x-kubernetes-validations:
                          - rule: double(self) == 0.0 || double(self) >= 0.1
                            message: the smallest share above 0 is 0.1
                    stepDuration:
                      description: The least time at each step. By default a step lasts until its evidence is in.
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                    approval:
                      description: Where a person or a pipeline must agree. The deadline runs meanwhile.
                      type: object
                      properties:
                        beforeWeights:
                          default: []
                          description: The step that first reaches one of these percents waits for the approve command.
                          maxItems: 20
                          type: array
                          items:
                            type: number
                            minimum: 0.1
                            maximum: 100
                        beforePromotion:
                          default: false
                          description: "Promotion waits for the approve command. With steps: [0], that is blue/green."
                          type: boolean
                    deadline:
                      default: 30m
                      description: An attempt that is not promoted within this time is rolled back.
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                      x-kubernetes-validations:
                        - rule: duration(self) > duration('0s')
                          message: must be longer than 0s
                    watchAfterPromotion:
                      default: 10m
                      description: How long the old revision stays warm after promotion, ready for an automatic rollback.
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                    drain:
                      default: 15s
                      description: How long pods keep running after the gateway has stopped sending them requests.
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                health:
                  description: What users' requests must show before promotion.
                  default:
                    minSamples: 300
                    maxErrorRate: 0.01
                    maxSlowdown: 1.5
                    maxRestarts: 1
                    breachDuration: 30s
                    whenQuiet: wait
                    minDeclaredCalls: 20
                  type: object
                  properties:
                    minSamples:
                      default: 300
                      description: User requests that the candidate must serve, over the whole attempt, before promotion.
                      type: integer
                      minimum: 1
                      maximum: 1000000000
                    maxErrorRate:
                      default: 0.01
                      description: The most by which the candidate's error rate may exceed stable's, and the limit for HTTP 5xx.
                      type: number
                      minimum: 0.0001
                      maximum: 0.5
                    window:
                      description: The least time under traffic before promotion. Unset, the steps and the evidence decide.
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                    maxSlowdown:
                      default: 1.5
                      description: The highest multiple of stable's latency. Differences under 50 ms never count.
                      type: number
                      minimum: 1.05
                      maximum: 1000
                    maxLatency:
                      description: An absolute limit on latency.
                      type: object
                      required:
                        - limit
                      properties:
                        percentile:
                          default: 99
                          description: Which percentile is limited.
                          type: number
                          minimum: 50
                          maximum: 99.9
                        limit:
                          type: string
                          maxLength: 32
                          pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                          description: Its highest value, such as 0.5s.
                    maxRestarts:
                      default: 1
                      description: Container restarts allowed on the candidate. An out-of-memory kill is never allowed.
                      type: integer
                      minimum: 0
                      maximum: 1000
                    maxCpuCores:
                      description: The most CPU that one pod may use.
                      type: number
                      minimum: 0.001
                      maximum: 1024
                    maxMemoryMiB:
                      description: The largest working set of one pod.
                      type: number
                      minimum: 1
                      maximum: 10000000
                    streams:
                      description: Limits on the answers that are streamed to the probes.
                      type: object
                      properties:
                        maxFirstEvent:
                          description: The longest wait for a stream's first event.
                          type: string
                          maxLength: 32
                          pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                        maxDuration:
                          description: The longest that a streamed declared call may take.
                          type: string
                          maxLength: 32
                          pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                        minEvents:
                          description: The fewest events of a streamed declared call.
                          type: integer
                          minimum: 1
                          maximum: 10000
                    checks:
                      description: Limits on your own PromQL queries.
                      maxItems: 8
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - query
                        x-kubernetes-validations:
                          - rule: has(self.max) || has(self.min) || has(self.maxRatio) || has(self.minRatio)
                            message: set at least one of max, min, maxRatio and minRatio
                        properties:
                          name:
                            type: string
                            minLength: 1
                            maxLength: 63
                            description: Names the check in messages.
                          query:
                            type: string
                            minLength: 1
                            maxLength: 2048
                            description: PromQL that gives one number, run for each revision. Use {{namespace}}, {{service}} and {{replicaSet}} after =, and {{pods}} after =~, inside double quotes. Each selector needs namespace="{{namespace}}", unless the controller has --unconfined-checks.
                          max:
                            description: The highest value allowed.
                            type: number
                            minimum: -1000000000000000000
                            maximum: 1000000000000000000
                          min:
                            description: The lowest value allowed.
                            type: number
                            minimum: -1000000000000000000
                            maximum: 1000000000000000000
                          maxRatio:
                            description: The highest multiple of stable's value.
                            type: number
                            minimum: 1
                            maximum: 1000
                          minRatio:
                            description: The lowest multiple of stable's value.
                            type: number
                            minimum: 0
                            maximum: 1
                    breachDuration:
                      default: 30s
                      description: How long a limit on CPU, memory, streams or a query must stay broken to blame the candidate.
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                    whenQuiet:
                      default: wait
                      description: What gates a release when users' requests are too few to promote on before the deadline.
                      type: string
                      enum:
                        - wait
                        - declaredCalls
                        - approval
                    minDeclaredCalls:
                      default: 20
                      description: How many declared calls must succeed where they gate a release.
                      type: integer
                      minimum: 1
                      maximum: 10000
                attestation:
                  description: Which revisions may be a rollback target.
                  type: object
                  properties:
                    revoked:
                      description: Revisions that are neither released nor returned to, each by hash, version or image digest.
                      maxItems: 100
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 128
                    registryName:
                      description: The server's name in the controller's MCP Registry, such as com.example/inventory. A rollback target's version must be active there.
                      type: string
                      maxLength: 200
                      pattern: ^[a-zA-Z0-9.-]+\/[a-zA-Z0-9._-]+$
            status:
              description: Where the release stands. Only the controller writes it.
              type: object
              required:
                - formatVersion
                - observedGeneration
                - phase
                - reason
                - message
                - weight
                - conditions
                - boundaries
              x-kubernetes-map-type: atomic
              properties:
                formatVersion:
                  type: number
                  enum:
                    - 1
                  description: The version of this format, and of the revision hashes in it.
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status is about.
                phase:
                  type: string
                  enum:
                    - Adopting
                    - Stable
                    - Probing
                    - Progressing
                    - Held
                    - Watching
                    - RolledBack
                  description: Where the release stands.
                reason:
                  description: Why, as a stable reason code.
                  type: string
                message:
                  type: string
                  description: What is happening or awaited, in plain words.
                weight:
                  type: number
                  description: The candidate's percent of traffic.
                conditions:
                  type: array
                  description: Ready, Reconciling and Stalled follow kstatus.
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                      - observedGeneration
                    properties:
                      type:
                        type: string
                        enum:
                          - Ready
                          - Reconciling
                          - Stalled
                          - RollbackReady
                        description: Which condition this is.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        description: A stable reason code.
                        type: string
                      message:
                        type: string
                        description: The same in plain words.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When its status last changed.
                      observedGeneration:
                        type: integer
                        description: The generation of the spec that it is about.
                decision:
                  description: The decision in force.
                  type: object
                  required:
                    - action
                    - reasons
                    - message
                    - decidedAt
                    - evidenceDigest
                  properties:
                    action:
                      type: string
                      enum:
                        - admit
                        - promote
                        - hold
                        - rollback
                        - command
                      description: What was decided. Adoption admits the revision that runs; command records one that decided nothing else.
                    reasons:
                      type: array
                      description: Stable reason codes, the main one first.
                      items:
                        type: string
                    message:
                      type: string
                      description: The decision in plain words.
                    firstFailingBoundary:
                      description: The boundary that caused it.
                      type: string
                      enum:
                        - conformance
                        - sdk
                        - proxy
                        - health
                        - rollback
                    decidedAt:
                      type: string
                      format: date-time
                      description: When it was decided.
                    evidenceDigest:
                      type: string
                      pattern: ^sha256:[0-9a-f]{64}$
                      description: The digest of its CanaryEvidence.
                boundaries:
                  type: object
                  required:
                    - conformance
                    - sdk
                    - proxy
                    - health
                    - rollback
                  description: The latest verdict at each boundary.
                  properties:
                    conformance:
                      type: object
                      required:
                        - outcome
                        - reason
                        - message
                      description: Raw probes of the protocol, sent straight to a pod.
                      properties:
                        outcome:
                          type: string
                          enum:
                            - pass
                            - fail
                            - unknown
                          description: Only fail blames the revision, and only pass allows a promotion.
                        reason:
                          description: A stable reason code.
                          type: string
                        message:
                          type: string
                          description: What was measured, in plain words.
                    sdk:
                      type: object
                      required:
                        - outcome
                        - reason
                        - message
                      description: The same responses, as the official clients read them.
                      properties:
                        outcome:
                          type: string
                          enum:
                            - pass
                            - fail
                            - unknown
                          description: Only fail blames the revision, and only pass allows a promotion.
                        reason:
                          description: A stable reason code.
                          type: string
                        message:
                          type: string
                          description: What was measured, in plain words.
                    proxy:
                      type: object
                      required:
                        - outcome
                        - reason
                        - message
                      description: The same probes through the gateway and each hop.
                      properties:
                        outcome:
                          type: string
                          enum:
                            - pass
                            - fail
                            - unknown
                          description: Only fail blames the revision, and only pass allows a promotion.
                        reason:
                          description: A stable reason code.
                          type: string
                        message:
                          type: string
                          description: What was measured, in plain words.
                    health:
                      type: object
                      required:
                        - outcome
                        - reason
                        - message
                      description: Users' requests, as Prometheus counted them.
                      properties:
                        outcome:
                          type: string
                          enum:
                            - pass
                            - fail
                            - unknown
                          description: Only fail blames the revision, and only pass allows a promotion.
                        reason:
                          description: A stable reason code.
                          type: string
                        message:
                          type: string
                          description: What was measured, in plain words.
                    rollback:
                      type: object
                      required:
                        - outcome
                        - reason
                        - message
                      description: "The rollback target: its attestation, pods and probes."
                      properties:
                        outcome:
                          type: string
                          enum:
                            - pass
                            - fail
                            - unknown
                          description: Only fail blames the revision, and only pass allows a promotion.
                        reason:
                          description: A stable reason code.
                          type: string
                        message:
                          type: string
                          description: What was measured, in plain words.
                requested:
                  description: The revision that the Deployment's template names.
                  type: object
                  required:
                    - hash
                    - version
                  properties:
                    hash:
                      type: string
                      description: Identifies the pod template, with the content of its ConfigMaps.
                    version:
                      type: string
                      description: The app.kubernetes.io/version label, else the image tag, else the hash.
                    configMaps:
                      description: The ConfigMaps that are part of it.
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - snapshot
                        properties:
                          name:
                            type: string
                            description: A ConfigMap that the template refers to.
                          snapshot:
                            type: string
                            description: The immutable copy of it that the pods get.
                stable:
                  description: The revision that the Deployment owns.
                  type: object
                  required:
                    - hash
                    - version
                    - home
                    - podHash
                    - artifact
                    - admittedAt
                    - admissionEvidenceDigest
                    - descriptorDigest
                  properties:
                    hash:
                      type: string
                      description: Identifies the pod template, with the content of its ConfigMaps.
                    version:
                      type: string
                      description: The app.kubernetes.io/version label, else the image tag, else the hash.
                    configMaps:
                      description: The ConfigMaps that are part of it.
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - snapshot
                        properties:
                          name:
                            type: string
                            description: A ConfigMap that the template refers to.
                          snapshot:
                            type: string
                            description: The immutable copy of it that the pods get.
                    home:
                      type: string
                      description: The ReplicaSet that runs it or, with spec.backends, the Service before it.
                    podHash:
                      type: string
                      description: The pod-template-hash label of its pods.
                    artifact:
                      type: object
                      required:
                        - digest
                        - images
                      description: What its pods really run.
                      properties:
                        digest:
                          type: string
                          pattern: ^sha256:[0-9a-f]{64}$
                          description: The image digest of the container that serves MCP.
                        images:
                          type: object
                          description: Each container's image, pinned to the digest that ran.
                          additionalProperties:
                            type: string
                    admittedAt:
                      type: string
                      format: date-time
                      description: When it was adopted or promoted.
                    admissionEvidenceDigest:
                      type: string
                      pattern: ^sha256:[0-9a-f]{64}$
                      description: The evidence of that decision.
                    descriptorDigest:
                      type: string
                      pattern: ^sha256:[0-9a-f]{64}$
                      description: The digest of the tools, prompts and resources that it lists.
                    attestation:
                      description: Its rollback attestation, a compact JWS.
                      type: string
                    countersignature:
                      description: Beside an outside signer's attestation, the controller's JWS over its hash and route plan.
                      type: string
                    registry:
                      description: Absent if active means only admitted and not revoked here.
                      type: object
                      required:
                        - server
                        - activeAt
                      properties:
                        server:
                          type: string
                          description: The server's name in the MCP Registry.
                        activeAt:
                          type: string
                          format: date-time
                          description: A time at which the Registry listed this version as active.
                attempt:
                  description: The attempt under way.
                  type: object
                  required:
                    - id
                    - candidate
                    - startedAt
                    - thresholds
                    - thresholdsDigest
                    - probeKey
                    - stage
                    - stageSince
                    - replicas
                  properties:
                    id:
                      type: string
                      description: Identifies the attempt. Evidence and samples belong to one.
                    candidate:
                      type: object
                      required:
                        - hash
                        - version
                        - home
                        - podHash
                      description: The revision on trial.
                      properties:
                        hash:
                          type: string
                          description: Identifies the pod template, with the content of its ConfigMaps.
                        version:
                          type: string
                          description: The app.kubernetes.io/version label, else the image tag, else the hash.
                        configMaps:
                          description: The ConfigMaps that are part of it.
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - snapshot
                            properties:
                              name:
                                type: string
                                description: A ConfigMap that the template refers to.
                              snapshot:
                                type: string
                                description: The immutable copy of it that the pods get.
                        home:
                          type: string
                          description: The ReplicaSet that runs it or, with spec.backends, the Service before it.
                        podHash:
                          type: string
                          description: The pod-template-hash label of its pods.
                        artifact:
                          description: What its pods really run, once one has started.
                          type: object
                          required:
                            - digest
                            - images
                          properties:
                            digest:
                              type: string
                              pattern: ^sha256:[0-9a-f]{64}$
                              description: The image digest of the container that serves MCP.
                            images:
                              type: object
                              description: Each container's image, pinned to the digest that ran.
                              additionalProperties:
                                type: string
                    previous:
                      description: The revision that the candidate replaced, once promoted.
                      type: object
                      required:
                        - hash
                        - version
                        - home
                        - podHash
                        - artifact
                        - admittedAt
                        - admissionEvidenceDigest
                        - descriptorDigest
                      properties:
                        hash:
                          type: string
                          description: Identifies the pod template, with the content of its ConfigMaps.
                        version:
                          type: string
                          description: The app.kubernetes.io/version label, else the image tag, else the hash.
                        configMaps:
                          description: The ConfigMaps that are part of it.
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - snapshot
                            properties:
                              name:
                                type: string
                                description: A ConfigMap that the template refers to.
                              snapshot:
                                type: string
                                description: The immutable copy of it that the pods get.
                        home:
                          type: string
                          description: The ReplicaSet that runs it or, with spec.backends, the Service before it.
                        podHash:
                          type: string
                          description: The pod-template-hash label of its pods.
                        artifact:
                          type: object
                          required:
                            - digest
                            - images
                          description: What its pods really run.
                          properties:
                            digest:
                              type: string
                              pattern: ^sha256:[0-9a-f]{64}$
                              description: The image digest of the container that serves MCP.
                            images:
                              type: object
                              description: Each container's image, pinned to the digest that ran.
                              additionalProperties:
                                type: string
                        admittedAt:
                          type: string
                          format: date-time
                          description: When it was adopted or promoted.
                        admissionEvidenceDigest:
                          type: string
                          pattern: ^sha256:[0-9a-f]{64}$
                          description: The evidence of that decision.
                        descriptorDigest:
                          type: string
                          pattern: ^sha256:[0-9a-f]{64}$
                          description: The digest of the tools, prompts and resources that it lists.
                        attestation:
                          description: Its rollback attestation, a compact JWS.
                          type: string
                        countersignature:
                          description: Beside an outside signer's attestation, the controller's JWS over its hash and route plan.
                          type: string
                        registry:
                          description: Absent if active means only admitted and not revoked here.
                          type: object
                          required:
                            - server
                            - activeAt
                          properties:
                            server:
                              type: string
                              description: The server's name in the MCP Registry.
                            activeAt:
                              type: string
                              format: date-time
                              description: A time at which the Registry listed this version as active.
                    returning:
                      description: The candidate as it was once admitted, if a rollback returns to it.
                      type: object
                      required:
                        - hash
                        - version
                        - home
                        - podHash
                        - artifact
                        - admittedAt
                        - admissionEvidenceDigest
                        - descriptorDigest
                      properties:
                        hash:
                          type: string
                          description: Identifies the pod template, with the content of its ConfigMaps.
                        version:
                          type: string
                          description: The app.kubernetes.io/version label, else the image tag, else the hash.
                        configMaps:
                          description: The ConfigMaps that are part of it.
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - snapshot
                            properties:
                              name:
                                type: string
                                description: A ConfigMap that the template refers to.
                              snapshot:
                                type: string
                                description: The immutable copy of it that the pods get.
                        home:
                          type: string
                          description: The ReplicaSet that runs it or, with spec.backends, the Service before it.
                        podHash:
                          type: string
                          description: The pod-template-hash label of its pods.
                        artifact:
                          type: object
                          required:
                            - digest
                            - images
                          description: What its pods really run.
                          properties:
                            digest:
                              type: string
                              pattern: ^sha256:[0-9a-f]{64}$
                              description: The image digest of the container that serves MCP.
                            images:
                              type: object
                              description: Each container's image, pinned to the digest that ran.
                              additionalProperties:
                                type: string
                        admittedAt:
                          type: string
                          format: date-time
                          description: When it was adopted or promoted.
                        admissionEvidenceDigest:
                          type: string
                          pattern: ^sha256:[0-9a-f]{64}$
                          description: The evidence of that decision.
                        descriptorDigest:
                          type: string
                          pattern: ^sha256:[0-9a-f]{64}$
                          description: The digest of the tools, prompts and resources that it lists.
                        attestation:
                          description: Its rollback attestation, a compact JWS.
                          type: string
                        countersignature:
                          description: Beside an outside signer's attestation, the controller's JWS over its hash and route plan.
                          type: string
                        registry:
                          description: Absent if active means only admitted and not revoked here.
                          type: object
                          required:
                            - server
                            - activeAt
                          properties:
                            server:
                              type: string
                              description: The server's name in the MCP Registry.
                            activeAt:
                              type: string
                              format: date-time
                              description: A time at which the Registry listed this version as active.
                    startedAt:
                      type: string
                      format: date-time
                      description: When the attempt began; its deadline counts from here.
                    thresholds:
                      type: object
                      required:
                        - rollout
                        - health
                      description: The settings as they were when the attempt began.
                      properties:
                        rollout:
                          type: object
                          description: A copy of spec.rollout.
                          properties:
                            steps:
                              description: The candidate's percent of traffic at each step. By default they follow the measured traffic.
                              minItems: 1
                              maxItems: 20
                              type: array
                              x-kubernetes-validations:
                                - rule: self.map(step, double(step)).isSorted()
                                  message: steps must not decrease
                              items:
                                type: number
                                minimum: 0
                                maximum: 100
                                x-kubernetes-validations:
                                  - rule: double(self) == 0.0 || double(self) >= 0.1
                                    message: the smallest share above 0 is 0.1
                            stepDuration:
                              description: The least time at each step. By default a step lasts until its evidence is in.
                              type: string
                              maxLength: 32
                              pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                            approval:
                              description: Where a person or a pipeline must agree. The deadline runs meanwhile.
                              type: object
                              properties:
                                beforeWeights:
                                  default: []
                                  description: The step that first reaches one of these percents waits for the approve command.
                                  maxItems: 20
                                  type: array
                                  items:
                                    type: number
                                    minimum: 0.1
                                    maximum: 100
                                beforePromotion:
                                  default: false
                                  description: "Promotion waits for the approve command. With steps: [0], that is blue/green."
                                  type: boolean
                            deadline:
                              default: 30m
                              description: An attempt that is not promoted within this time is rolled back.
                              type: string
                              maxLength: 32
                              pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                              x-kubernetes-validations:
                                - rule: duration(self) > duration('0s')
                                  message: must be longer than 0s
                            watchAfterPromotion:
                              default: 10m
                              description: How long the old revision stays warm after promotion, ready for an automatic rollback.
                              type: string
                              maxLength: 32
                              pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                            drain:
                              default: 15s
                              description: How long pods keep running after the gateway has stopped sending them requests.
                              type: string
                              maxLength: 32
                              pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                        health:
                          type: object
                          description: A copy of spec.health.
                          properties:
                            minSamples:
                              default: 300
                              description: User requests that the candidate must serve, over the whole attempt, before promotion.
                              type: integer
                              minimum: 1
                              maximum: 1000000000
                            maxErrorRate:
                              default: 0.01
                              description: The most by which the candidate's error rate may exceed stable's, and the limit for HTTP 5xx.
                              type: number
                              minimum: 0.0001
                              maximum: 0.5
                            window:
                              description: The least time under traffic before promotion. Unset, the steps and the evidence decide.
                              type: string
                              maxLength: 32
                              pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                            maxSlowdown:
                              default: 1.5
                              description: The highest multiple of stable's latency. Differences under 50 ms never count.
                              type: number
                              minimum: 1.05
                              maximum: 1000
                            maxLatency:
                              description: An absolute limit on latency.
                              type: object
                              required:
                                - limit
                              properties:
                                percentile:
                                  default: 99
                                  description: Which percentile is limited.
                                  type: number
                                  minimum: 50
                                  maximum: 99.9
                                limit:
                                  type: string
                                  maxLength: 32
                                  pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                                  description: Its highest value, such as 0.5s.
                            maxRestarts:
                              default: 1
                              description: Container restarts allowed on the candidate. An out-of-memory kill is never allowed.
                              type: integer
                              minimum: 0
                              maximum: 1000
                            maxCpuCores:
                              description: The most CPU that one pod may use.
                              type: number
                              minimum: 0.001
                              maximum: 1024
                            maxMemoryMiB:
                              description: The largest working set of one pod.
                              type: number
                              minimum: 1
                              maximum: 10000000
                            streams:
                              description: Limits on the answers that are streamed to the probes.
                              type: object
                              properties:
                                maxFirstEvent:
                                  description: The longest wait for a stream's first event.
                                  type: string
                                  maxLength: 32
                                  pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                                maxDuration:
                                  description: The longest that a streamed declared call may take.
                                  type: string
                                  maxLength: 32
                                  pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                                minEvents:
                                  description: The fewest events of a streamed declared call.
                                  type: integer
                                  minimum: 1
                                  maximum: 10000
                            checks:
                              description: Limits on your own PromQL queries.
                              maxItems: 8
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - query
                                x-kubernetes-validations:
                                  - rule: has(self.max) || has(self.min) || has(self.maxRatio) || has(self.minRatio)
                                    message: set at least one of max, min, maxRatio and minRatio
                                properties:
                                  name:
                                    type: string
                                    minLength: 1
                                    maxLength: 63
                                    description: Names the check in messages.
                                  query:
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                    description: PromQL that gives one number, run for each revision. Use {{namespace}}, {{service}} and {{replicaSet}} after =, and {{pods}} after =~, inside double quotes. Each selector needs namespace="{{namespace}}", unless the controller has --unconfined-checks.
                                  max:
                                    description: The highest value allowed.
                                    type: number
                                    minimum: -1000000000000000000
                                    maximum: 1000000000000000000
                                  min:
                                    description: The lowest value allowed.
                                    type: number
                                    minimum: -1000000000000000000
                                    maximum: 1000000000000000000
                                  maxRatio:
                                    description: The highest multiple of stable's value.
                                    type: number
                                    minimum: 1
                                    maximum: 1000
                                  minRatio:
                                    description: The lowest multiple of stable's value.
                                    type: number
                                    minimum: 0
                                    maximum: 1
                            breachDuration:
                              default: 30s
                              description: How long a limit on CPU, memory, streams or a query must stay broken to blame the candidate.
                              type: string
                              maxLength: 32
                              pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?[smh])+$
                            whenQuiet:
                              default: wait
                              description: What gates a release when users' requests are too few to promote on before the deadline.
                              type: string
                              enum:
                                - wait
                                - declaredCalls
                                - approval
                            minDeclaredCalls:
                              default: 20
                              description: How many declared calls must succeed where they gate a release.
                              type: integer
                              minimum: 1
                              maximum: 10000
                    thresholdsDigest:
                      type: string
                      pattern: ^sha256:[0-9a-f]{64}$
                      description: Their digest.
                    probeKey:
                      type: string
                      description: The random header value that selects the probe rules.
                    stage:
                      type: string
                      enum:
                        - Probing
                        - Shifting
                        - Watching
                        - Withdrawing
                        - Draining
                        - Restoring
                      description: Where the attempt stands. The last three retire the revision that lost.
                    stageSince:
                      type: string
                      format: date-time
                      description: When that stage began.
                    replicas:
                      type: integer
                      minimum: 0
                      description: How many pods the candidate is given.
                    servingSince:
                      description: Since when the candidate's Service has had the ready pods for its weight.
                      type: string
                      format: date-time
                    step:
                      description: The current step, once traffic is split.
                      type: object
                      required:
                        - number
                        - weight
                        - startedAt
                        - firstStartedAt
                      properties:
                        number:
                          type: integer
                          minimum: 1
                          description: Counted from 1.
                        weight:
                          type: number
                          description: The candidate's percent of traffic.
                        startedAt:
                          type: string
                          format: date-time
                          description: When this step began.
                        firstStartedAt:
                          type: string
                          format: date-time
                          description: When the first step began; samples count from here.
                        trafficSince:
                          description: When the first step above 0% began.
                          type: string
                          format: date-time
                    targetProbedAt:
                      description: A recent time at which the rollback target passed its probes.
                      type: string
                      format: date-time
                    health:
                      description: The samples counted so far.
                      type: object
                      required:
                        - restarts
                        - breaches
                        - watching
                      properties:
                        gateway:
                          description: HTTP requests, from the gateway's or the mesh's counters.
                          type: object
                          required:
                            - source
                            - through
                            - busyAt
                            - sampledAt
                            - passedOver
                            - blockSize
                            - blocks
                            - clearance
                            - errors
                            - parts
                            - latency
                            - slow
                            - late
                          properties:
                            source:
                              type: string
                              maxLength: 32
                              description: The preset that supplies the samples.
                            through:
                              type: number
                              minimum: 0
                              description: Samples up to this time (epoch milliseconds) have been counted.
                            scrapeInterval:
                              description: Milliseconds between two scrapes, as measured.
                              type: number
                              minimum: 0
                            busyAt:
                              type: number
                              minimum: 0
                              description: The end of the last block that held any request.
                            sampledAt:
                              type: number
                              minimum: 0
                              description: The middle of the last block that held a request of the candidate.
                            passedOver:
                              type: number
                              minimum: 0
                              description: Requests to stable since that block.
                            blockSize:
                              type: number
                              minimum: 0
                              description: Requests to both revisions from one look at the counters to the next.
                            blocks:
                              type: number
                              minimum: 0
                              description: Blocks of requests that have changed the clearance.
                            clearance:
                              type: number
                              minimum: 0
                              description: Evidence that harm is within the limit, as odds.
                            errors:
                              type: object
                              required:
                                - stable
                                - candidate
                                - suspicion
                                - bets
                              description: Failed requests.
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                suspicion:
                                  type: number
                                  minimum: 0
                                  description: Evidence that the candidate is worse than stable, as odds.
                                bets:
                                  type: number
                                  minimum: 0
                                  description: Blocks of requests that have changed the suspicion.
                            parts:
                              maxItems: 32
                              type: array
                              description: Each tool's failed calls on the server; 4xx answers at the gateway.
                              items:
                                type: object
                                required:
                                  - stable
                                  - candidate
                                  - suspicion
                                  - bets
                                  - name
                                properties:
                                  stable:
                                    type: object
                                    required:
                                      - requests
                                      - errors
                                    description: On stable.
                                    properties:
                                      requests:
                                        type: number
                                        minimum: 0
                                        description: Requests counted.
                                      errors:
                                        type: number
                                        minimum: 0
                                        description: How many of them failed.
                                  candidate:
                                    type: object
                                    required:
                                      - requests
                                      - errors
                                    description: On the candidate.
                                    properties:
                                      requests:
                                        type: number
                                        minimum: 0
                                        description: Requests counted.
                                      errors:
                                        type: number
                                        minimum: 0
                                        description: How many of them failed.
                                  suspicion:
                                    type: number
                                    minimum: 0
                                    description: Evidence that the candidate is worse than stable, as odds.
                                  bets:
                                    type: number
                                    minimum: 0
                                    description: Blocks of requests that have changed the suspicion.
                                  name:
                                    type: string
                                    maxLength: 128
                                    description: The tool, or 4xx.
                            latency:
                              type: object
                              required:
                                - stable
                                - candidate
                              description: Durations of recent requests.
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - seconds
                                    - buckets
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests timed.
                                    seconds:
                                      type: number
                                      minimum: 0
                                      description: The sum of their durations.
                                    buckets:
                                      maxItems: 32
                                      type: array
                                      description: Cumulative counts, in rising order.
                                      items:
                                        type: object
                                        required:
                                          - le
                                          - count
                                        properties:
                                          le:
                                            type: number
                                            minimum: 0
                                            description: Seconds.
                                          count:
                                            type: number
                                            minimum: 0
                                            description: Requests that took no longer.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - seconds
                                    - buckets
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests timed.
                                    seconds:
                                      type: number
                                      minimum: 0
                                      description: The sum of their durations.
                                    buckets:
                                      maxItems: 32
                                      type: array
                                      description: Cumulative counts, in rising order.
                                      items:
                                        type: object
                                        required:
                                          - le
                                          - count
                                        properties:
                                          le:
                                            type: number
                                            minimum: 0
                                            description: Seconds.
                                          count:
                                            type: number
                                            minimum: 0
                                            description: Requests that took no longer.
                            slow:
                              type: object
                              required:
                                - stable
                                - candidate
                                - suspicion
                                - bets
                              description: Requests slower than most on stable, counted as errors.
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                suspicion:
                                  type: number
                                  minimum: 0
                                  description: Evidence that the candidate is worse than stable, as odds.
                                bets:
                                  type: number
                                  minimum: 0
                                  description: Blocks of requests that have changed the suspicion.
                            late:
                              type: object
                              required:
                                - stable
                                - candidate
                                - suspicion
                                - bets
                              description: Requests slower than maxLatency, counted as errors.
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                suspicion:
                                  type: number
                                  minimum: 0
                                  description: Evidence that the candidate is worse than stable, as odds.
                                bets:
                                  type: number
                                  minimum: 0
                                  description: Blocks of requests that have changed the suspicion.
                            outage:
                              description: Requests set aside since stable began to fail more than usual.
                              type: object
                              required:
                                - stable
                                - candidate
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                        server:
                          description: Tool calls, from the server's own counters.
                          type: object
                          required:
                            - source
                            - through
                            - busyAt
                            - sampledAt
                            - passedOver
                            - blockSize
                            - blocks
                            - clearance
                            - errors
                            - parts
                            - latency
                            - slow
                            - late
                          properties:
                            source:
                              type: string
                              maxLength: 32
                              description: The preset that supplies the samples.
                            through:
                              type: number
                              minimum: 0
                              description: Samples up to this time (epoch milliseconds) have been counted.
                            scrapeInterval:
                              description: Milliseconds between two scrapes, as measured.
                              type: number
                              minimum: 0
                            busyAt:
                              type: number
                              minimum: 0
                              description: The end of the last block that held any request.
                            sampledAt:
                              type: number
                              minimum: 0
                              description: The middle of the last block that held a request of the candidate.
                            passedOver:
                              type: number
                              minimum: 0
                              description: Requests to stable since that block.
                            blockSize:
                              type: number
                              minimum: 0
                              description: Requests to both revisions from one look at the counters to the next.
                            blocks:
                              type: number
                              minimum: 0
                              description: Blocks of requests that have changed the clearance.
                            clearance:
                              type: number
                              minimum: 0
                              description: Evidence that harm is within the limit, as odds.
                            errors:
                              type: object
                              required:
                                - stable
                                - candidate
                                - suspicion
                                - bets
                              description: Failed requests.
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                suspicion:
                                  type: number
                                  minimum: 0
                                  description: Evidence that the candidate is worse than stable, as odds.
                                bets:
                                  type: number
                                  minimum: 0
                                  description: Blocks of requests that have changed the suspicion.
                            parts:
                              maxItems: 32
                              type: array
                              description: Each tool's failed calls on the server; 4xx answers at the gateway.
                              items:
                                type: object
                                required:
                                  - stable
                                  - candidate
                                  - suspicion
                                  - bets
                                  - name
                                properties:
                                  stable:
                                    type: object
                                    required:
                                      - requests
                                      - errors
                                    description: On stable.
                                    properties:
                                      requests:
                                        type: number
                                        minimum: 0
                                        description: Requests counted.
                                      errors:
                                        type: number
                                        minimum: 0
                                        description: How many of them failed.
                                  candidate:
                                    type: object
                                    required:
                                      - requests
                                      - errors
                                    description: On the candidate.
                                    properties:
                                      requests:
                                        type: number
                                        minimum: 0
                                        description: Requests counted.
                                      errors:
                                        type: number
                                        minimum: 0
                                        description: How many of them failed.
                                  suspicion:
                                    type: number
                                    minimum: 0
                                    description: Evidence that the candidate is worse than stable, as odds.
                                  bets:
                                    type: number
                                    minimum: 0
                                    description: Blocks of requests that have changed the suspicion.
                                  name:
                                    type: string
                                    maxLength: 128
                                    description: The tool, or 4xx.
                            latency:
                              type: object
                              required:
                                - stable
                                - candidate
                              description: Durations of recent requests.
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - seconds
                                    - buckets
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests timed.
                                    seconds:
                                      type: number
                                      minimum: 0
                                      description: The sum of their durations.
                                    buckets:
                                      maxItems: 32
                                      type: array
                                      description: Cumulative counts, in rising order.
                                      items:
                                        type: object
                                        required:
                                          - le
                                          - count
                                        properties:
                                          le:
                                            type: number
                                            minimum: 0
                                            description: Seconds.
                                          count:
                                            type: number
                                            minimum: 0
                                            description: Requests that took no longer.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - seconds
                                    - buckets
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests timed.
                                    seconds:
                                      type: number
                                      minimum: 0
                                      description: The sum of their durations.
                                    buckets:
                                      maxItems: 32
                                      type: array
                                      description: Cumulative counts, in rising order.
                                      items:
                                        type: object
                                        required:
                                          - le
                                          - count
                                        properties:
                                          le:
                                            type: number
                                            minimum: 0
                                            description: Seconds.
                                          count:
                                            type: number
                                            minimum: 0
                                            description: Requests that took no longer.
                            slow:
                              type: object
                              required:
                                - stable
                                - candidate
                                - suspicion
                                - bets
                              description: Requests slower than most on stable, counted as errors.
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                suspicion:
                                  type: number
                                  minimum: 0
                                  description: Evidence that the candidate is worse than stable, as odds.
                                bets:
                                  type: number
                                  minimum: 0
                                  description: Blocks of requests that have changed the suspicion.
                            late:
                              type: object
                              required:
                                - stable
                                - candidate
                                - suspicion
                                - bets
                              description: Requests slower than maxLatency, counted as errors.
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                suspicion:
                                  type: number
                                  minimum: 0
                                  description: Evidence that the candidate is worse than stable, as odds.
                                bets:
                                  type: number
                                  minimum: 0
                                  description: Blocks of requests that have changed the suspicion.
                            outage:
                              description: Requests set aside since stable began to fail more than usual.
                              type: object
                              required:
                                - stable
                                - candidate
                              properties:
                                stable:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On stable.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                                candidate:
                                  type: object
                                  required:
                                    - requests
                                    - errors
                                  description: On the candidate.
                                  properties:
                                    requests:
                                      type: number
                                      minimum: 0
                                      description: Requests counted.
                                    errors:
                                      type: number
                                      minimum: 0
                                      description: How many of them failed.
                        declared:
                          description: The candidate's declared calls, where they gate the release.
                          type: object
                          required:
                            - successes
                            - through
                          properties:
                            successes:
                              type: number
                              minimum: 0
                              description: How many succeeded.
                            through:
                              type: number
                              minimum: 0
                              description: When the last of them ended (epoch milliseconds).
                        restarts:
                          type: object
                          required:
                            - stable
                            - candidate
                          description: Container restarts before the first traffic.
                          properties:
                            stable:
                              type: number
                              minimum: 0
                              description: On stable.
                            candidate:
                              type: number
                              minimum: 0
                              description: On the candidate.
                        breaches:
                          maxItems: 16
                          type: array
                          description: Limits that the candidate breaks now, and stable does not.
                          items:
                            type: object
                            required:
                              - name
                              - since
                            properties:
                              name:
                                type: string
                                maxLength: 80
                                description: The limit.
                              since:
                                type: number
                                minimum: 0
                                description: When it was first seen broken (epoch milliseconds).
                        watching:
                          type: boolean
                          description: Whether stable's counts are frozen as the baseline.
                        fault:
                          description: What the candidate was blamed for. Later samples do not undo it.
                          type: object
                          required:
                            - outcome
                            - reason
                            - message
                          properties:
                            outcome:
                              type: string
                              enum:
                                - pass
                                - fail
                                - unknown
                              description: Only fail blames the revision, and only pass allows a promotion.
                            reason:
                              description: A stable reason code.
                              type: string
                            message:
                              type: string
                              description: What was measured, in plain words.
                    timeline:
                      description: A bounded sketch of weight and errors over time.
                      type: array
                      items:
                        type: object
                        required:
                          - at
                          - weight
                          - stable
                          - candidate
                        properties:
                          at:
                            type: string
                            format: date-time
                            description: When.
                          weight:
                            type: number
                            description: The candidate's percent of traffic from then on.
                          stable:
                            type: object
                            required:
                              - requests
                              - errors
                            description: Stable's totals until then.
                            properties:
                              requests:
                                type: number
                                minimum: 0
                                description: Requests counted.
                              errors:
                                type: number
                                minimum: 0
                                description: How many of them failed.
                          candidate:
                            type: object
                            required:
                              - requests
                              - errors
                            description: The candidate's totals until then.
                            properties:
                              requests:
                                type: number
                                minimum: 0
                                description: Requests counted.
                              errors:
                                type: number
                                minimum: 0
                                description: How many of them failed.
                    splitVersions:
                      description: If set, only requests in these protocol versions are split, and the others stay on stable.
                      type: array
                      items:
                        type: string
                    cutover:
                      description: If set, no request can be split, and this gates the promotion.
                      type: string
                      enum:
                        - declaredCalls
                        - approval
                    contestedAt:
                      description: When the controller stopped writing the route, because it was reverted again and again.
                      type: string
                      format: date-time
                    paused:
                      description: Set by the pause command.
                      type: boolean
                    approval:
                      description: The approval that the next move needs.
                      type: object
                      required:
                        - before
                        - granted
                      properties:
                        before:
                          type: string
                          enum:
                            - step
                            - promotion
                          description: What needs it.
                        granted:
                          type: boolean
                          description: Whether the approve command has come.
                    order:
                      description: What a command has asked for.
                      type: string
                      enum:
                        - Promotion
                        - ForcePromotion
                        - ForceRollback
                    failure:
                      description: Why the candidate must go, while the rollback is held.
                      type: object
                      required:
                        - reason
                        - message
                      properties:
                        reason:
                          description: A stable reason code.
                          type: string
                        message:
                          type: string
                          description: What was measured, in plain words.
                        boundary:
                          description: The boundary that did not pass.
                          type: string
                          enum:
                            - conformance
                            - sdk
                            - proxy
                            - health
                            - rollback
                rejected:
                  description: The revisions that were rolled back, newest first. They stay out until a new revision or a retry.
                  type: array
                  items:
                    type: object
                    required:
                      - hash
                      - version
                      - cause
                      - probeSettingsDigest
                    properties:
                      hash:
                        type: string
                        description: Identifies the pod template, with the content of its ConfigMaps.
                      version:
                        type: string
                        description: The app.kubernetes.io/version label, else the image tag, else the hash.
                      cause:
                        type: object
                        required:
                          - reason
                          - message
                        description: Why it was rolled back.
                        properties:
                          reason:
                            description: A stable reason code.
                            type: string
                          message:
                            type: string
                            description: What was measured, in plain words.
                          boundary:
                            description: The boundary that did not pass.
                            type: string
                            enum:
                              - conformance
                              - sdk
                              - proxy
                              - health
                              - rollback
                      probeSettingsDigest:
                        type: string
                        pattern: ^sha256:[0-9a-f]{64}$
                        description: The digest of spec.protocol and spec.conformance at the time.
                returnTo:
                  description: A rollback to an earlier revision that starts as soon as the attempt has ended.
                  type: object
                  required:
                    - hash
                    - force
                  properties:
                    hash:
                      type: string
                      description: A revision in history.
                    force:
                      type: boolean
                      description: Whether the rollback was forced.
                restart:
                  description: The restart under way.
                  type: object
                  required:
                    - startedAt
                    - pods
                    - extra
                  properties:
                    startedAt:
                      type: string
                      format: date-time
                      description: When it began.
                    pods:
                      type: array
                      description: The pods to replace.
                      items:
                        type: string
                    extra:
                      type: object
                      required:
                        - hash
                        - version
                        - home
                        - podHash
                      description: The one further pod of stable that runs meanwhile.
                      properties:
                        hash:
                          type: string
                          description: Identifies the pod template, with the content of its ConfigMaps.
                        version:
                          type: string
                          description: The app.kubernetes.io/version label, else the image tag, else the hash.
                        configMaps:
                          description: The ConfigMaps that are part of it.
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - snapshot
                            properties:
                              name:
                                type: string
                                description: A ConfigMap that the template refers to.
                              snapshot:
                                type: string
                                description: The immutable copy of it that the pods get.
                        home:
                          type: string
                          description: The ReplicaSet that runs it or, with spec.backends, the Service before it.
                        podHash:
                          type: string
                          description: The pod-template-hash label of its pods.
                        artifact:
                          description: What its pods really run, once one has started.
                          type: object
                          required:
                            - digest
                            - images
                          properties:
                            digest:
                              type: string
                              pattern: ^sha256:[0-9a-f]{64}$
                              description: The image digest of the container that serves MCP.
                            images:
                              type: object
                              description: Each container's image, pinned to the digest that ran.
                              additionalProperties:
                                type: string
                history:
                  description: The revisions that were stable before, newest first. A rollback can return to any of them.
                  type: array
                  items:
                    type: object
                    required:
                      - hash
                      - version
                      - home
                      - podHash
                      - artifact
                      - admittedAt
                      - admissionEvidenceDigest
                      - descriptorDigest
                      - rolledBack
                    properties:
                      hash:
                        type: string
                        description: Identifies the pod template, with the content of its ConfigMaps.
                      version:
                        type: string
                        description: The app.kubernetes.io/version label, else the image tag, else the hash.
                      configMaps:
                        description: The ConfigMaps that are part of it.
                        type: array
                        items:
                          type: object
                          required:
                            - name
                            - snapshot
                          properties:
                            name:
                              type: string
                              description: A ConfigMap that the template refers to.
                            snapshot:
                              type: string
                              description: The immutable copy of it that the pods get.
                      home:
                        type: string
                        description: The ReplicaSet that runs it or, with spec.backends, the Service before it.
                      podHash:
                        type: string
                        description: The pod-template-hash label of its pods.
                      artifact:
                        type: object
                        required:
                          - digest
                          - images
                        description: What its pods really run.
                        properties:
                          digest:
                            type: string
                            pattern: ^sha256:[0-9a-f]{64}$
                            description: The image digest of the container that serves MCP.
                          images:
                            type: object
                            description: Each container's image, pinned to the digest that ran.
                            additionalProperties:
                              type: string
                      admittedAt:
                        type: string
                        format: date-time
                        description: When it was adopted or promoted.
                      admissionEvidenceDigest:
                        type: string
                        pattern: ^sha256:[0-9a-f]{64}$
                        description: The evidence of that decision.
                      descriptorDigest:
                        type: string
                        pattern: ^sha256:[0-9a-f]{64}$
                        description: The digest of the tools, prompts and resources that it lists.
                      attestation:
                        description: Its rollback attestation, a compact JWS.
                        type: string
                      countersignature:
                        description: Beside an outside signer's attestation, the controller's JWS over its hash and route plan.
                        type: string
                      registry:
                        description: Absent if active means only admitted and not revoked here.
                        type: object
                        required:
                          - server
                          - activeAt
                        properties:
                          server:
                            type: string
                            description: The server's name in the MCP Registry.
                          activeAt:
                            type: string
                            format: date-time
                            description: A time at which the Registry listed this version as active.
                      rolledBack:
                        type: boolean
                        description: Whether a rollback replaced it.
                commands:
                  description: The answers to the latest commands, oldest first.
                  type: array
                  items:
                    type: object
                    required:
                      - id
                      - action
                      - for
                      - accepted
                      - reason
                      - message
                      - at
                    properties:
                      id:
                        type: string
                        description: The command's id, from its annotation.
                      action:
                        type: string
                        description: What it asked for.
                      for:
                        type: string
                        description: The attempt or revision that it named.
                      accepted:
                        type: boolean
                        description: Whether it was carried out.
                      reason:
                        description: A stable reason code.
                        type: string
                      message:
                        type: string
                        description: The answer in plain words.
                      at:
                        type: string
                        format: date-time
                        description: When it was answered.
                      force:
                        description: Whether it was forced.
                        type: boolean
                      justification:
                        description: The sender's reason.
                        type: string
                      by:
                        description: Who says that they sent it.
                        type: string
                workloadUid:
                  description: The UID of the adopted Deployment.
                  type: string
                routing:
                  description: The part of the route that the release manages.
                  type: object
                  required:
                    - rule
                    - service
                    - port
                  properties:
                    rule:
                      type: integer
                      description: The index of the route rule that is split.
                    service:
                      type: string
                      description: The backend Service that the rule names at rest.
                    port:
                      type: integer
                      description: That backend's port.
                    candidate:
                      description: With spec.backends, the candidate's Service.
                      type: string
                survey:
                  description: What Prometheus had for this server at adoption, or at the start of the latest attempt.
                  type: object
                  required:
                    - sources
                    - requestsPerSecond
                  properties:
                    sources:
                      maxItems: 8
                      type: array
                      description: The presets that Prometheus has series of.
                      items:
                        type: string
                        maxLength: 32
                    requestsPerSecond:
                      type: number
                      minimum: 0
                      description: The measured traffic; 0 for an idle server.
                    scrapeSeconds:
                      description: The measured scrape interval.
                      type: number
                      minimum: 0
                unstored:
                  description: Decisions whose CanaryEvidence is yet to be written, so that a crash loses none.
                  type: array
                  items:
                    type: object
                    required:
                      - digest
                      - record
                    properties:
                      digest:
                        type: string
                        pattern: ^sha256:[0-9a-f]{64}$
                        description: The SHA-256 of the record's canonical JSON (RFC 8785).
                      record:
                        type: object
                        description: The decision and its grounds, redacted. Its formatVersion names its format.
                        x-kubernetes-preserve-unknown-fields: true
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: metadata.name becomes a label value, so it may have at most 63 characters
