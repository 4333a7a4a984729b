apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [settings.yaml, home.yaml, workers.yaml]
images:
  # Name the image as you pushed it.
  - {name: sectorwire, newName: sectorwire, newTag: 0.2.0}
