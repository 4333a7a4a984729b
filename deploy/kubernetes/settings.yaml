# Secret settings, the console's token among them, go into a Secret that is also called sectorwire.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sectorwire
data:
  SECTORWIRE_KAFKA: kafka:9092
  SECTORWIRE_HOME: /data/home
  SECTORWIRE_MODEL_STORE: /models
---
# With no ReadWriteMany storage, make the model store an s3:// address and this volume an emptyDir.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sectorwire-models
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 2Gi}
