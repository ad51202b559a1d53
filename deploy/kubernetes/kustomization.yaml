# kubectl create secret generic shaped --from-literal=token=...
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [daemon, router]
# Add newName, for where you pushed the image.
images: [{name: shaped, newTag: 0.1.0}]
