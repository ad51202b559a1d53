apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: shaped, app.kubernetes.io/component: daemon}
    includeSelectors: true
resources: [daemon.yaml]
