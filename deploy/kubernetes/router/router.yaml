# What clients call.
apiVersion: v1
kind: Service
metadata: {name: shaped}
spec:
  ports: [{name: http, port: 8719, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shaped-router}
spec:
  replicas: 2
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nginx
          image: nginxinc/nginx-unprivileged:1.28-alpine
          env:
            - {name: NGINX_ENTRYPOINT_LOCAL_RESOLVERS, value: "1"}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: templates, mountPath: /etc/nginx/templates}
            - {name: settings, mountPath: /etc/nginx/conf.d}
            - {name: bodies, mountPath: /tmp}
      volumes:
        - {name: templates, configMap: {name: shaped-router}}
        - {name: settings, emptyDir: {}}
        - {name: bodies, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shaped-router}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {}}
