apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: shaped, app.kubernetes.io/component: router}
    includeSelectors: true
resources: [router.yaml]
configMapGenerator:
  - name: shaped-router
    files: [router.conf.template=router.conf, upstream.conf.template=upstream.conf]
