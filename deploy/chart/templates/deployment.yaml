{{- $volumes := .Values.extraVolumes }}
{{- $mounts := .Values.extraVolumeMounts }}
{{- range $name, $secret := dict "alerts" .Values.alerts.tokenSecret "notifications" .Values.notifications.secret "registry" .Values.registry.tokenSecret }}
{{- if $secret }}
{{- $volumes = append $volumes (dict "name" $name "secret" (dict "secretName" $secret)) }}
{{- $mounts = append $mounts (dict "name" $name "mountPath" (print "/etc/canarygate/" $name) "readOnly" true) }}
{{- end }}
{{- end }}
{{- with .Values.attestation.trustConfigMap }}
{{- $volumes = append $volumes (dict "name" "trust" "configMap" (dict "name" .)) }}
{{- $mounts = append $mounts (dict "name" "trust" "mountPath" "/etc/canarygate/trust" "readOnly" true) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ quote .Release.Namespace }}
  labels: &labels
    {{- include "canarygate.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
      {{- /* Scraped in both ways, every series would be there twice. */}}
      {{- if not .Values.serviceMonitor.enabled }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      {{- include "canarygate.podSettings" . | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: *labels
      containers:
        - name: controller
          {{- include "canarygate.containerSettings" . | nindent 10 }}
          args:
            - controller
            - --namespace={{ .Release.Namespace }}
            - --lease={{ .Release.Name }}
            - --identity=$(POD_NAME)
            {{- with include "canarygate.scopeArgs" . }}{{ trim . | nindent 12 }}{{ end }}
            {{- range .Values.gatewayNamespaces }}
            - --gateway-namespace={{ . }}
            {{- end }}
            - {{ printf "--prometheus=%s" (required "Set prometheus.url" .Values.prometheus.url) | quote }}
            {{- if .Values.prometheus.unconfinedChecks }}
            - --unconfined-checks
            {{- end }}
            {{- range .Values.allowedUrls }}
            - {{ printf "--allow-url=%s" . | quote }}
            {{- end }}
            - --attestation-lifetime={{ .Values.attestation.lifetime }}
            {{- if .Values.attestation.trustConfigMap }}
            - --trust=/etc/canarygate/trust/trust.json
            {{- end }}
            {{- if .Values.attestation.trustOwnKey }}
            - --trust-own-key
            {{- end }}
            {{- with .Values.registry.url }}
            - {{ printf "--registry=%s" . | quote }}
            - --registry-interval={{ $.Values.registry.interval }}
            {{- end }}
            {{- if .Values.registry.tokenSecret }}
            - --registry-token-file=/etc/canarygate/registry/token
            {{- end }}
            - --evidence-count={{ .Values.evidence.count }}
            - --evidence-age={{ .Values.evidence.age }}
            {{- if .Values.alerts.tokenSecret }}
            - --alert-token-file=/etc/canarygate/alerts/token
            {{- end }}
            {{- if .Values.notifications.secret }}
            - --notifications-file=/etc/canarygate/notifications/notifications.yaml
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          volumeMounts: {{ toJson $mounts }}
      volumes: {{ toJson $volumes }}
