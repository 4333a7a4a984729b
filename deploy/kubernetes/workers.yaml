# Workers keep nothing. Up to kafka_partitions of them can share the work.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sectorwire-tag
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: sectorwire, app.kubernetes.io/component: tag}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sectorwire, app.kubernetes.io/component: tag}
    spec:
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      # A Service's variables would be taken for settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: models
          persistentVolumeClaim: {claimName: sectorwire-models}
      containers:
        - name: tag
          image: sectorwire
          args: [tag]
          envFrom:
            - configMapRef: {name: sectorwire}
            - secretRef: {name: sectorwire}
          ports:
            - {name: metrics-tag, containerPort: 9472}
          startupProbe:
            httpGet: {path: /healthz, port: 9472}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: 9472}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: 9472}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 250m, memory: 400Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /data}
            - {name: models, mountPath: /models}
            - {name: tmp, mountPath: /tmp}
