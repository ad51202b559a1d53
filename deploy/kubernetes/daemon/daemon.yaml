# Headless, so that the router sees each daemon.
apiVersion: v1
kind: Service
metadata: {name: shaped-pods}
spec:
  clusterIP: None
  ports: [{name: http, port: 8719}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shaped}
spec:
  strategy: {rollingUpdate: {maxUnavailable: 0}}
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: shaped
          image: shaped
          # The limits add up to less than the container's memory: see docs/operations.md.
          args:
            - serve
            - --threads=2
            - --max-body=1G
            - --max-in-flight=1G
            - --max-memory=512M
            - --max-connections=1024
            - --drain-delay=15
          env:
            - {name: SHAPED_TOKEN, valueFrom: {secretKeyRef: {name: shaped, key: token}}}
          ports: [{name: http, containerPort: 8719}]
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 3}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 2}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shaped}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shaped}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shaped}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {}}
