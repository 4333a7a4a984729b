# The poller, the rebuild and the console share SQLite files, so they share a pod and its disk.
# Only the console has a readiness probe: it must stay reachable while the poller waits for Kafka.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sectorwire
spec:
  serviceName: sectorwire
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: sectorwire, app.kubernetes.io/component: home}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sectorwire, app.kubernetes.io/component: home}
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
        - {name: tmp, emptyDir: {}}
        - name: models
          persistentVolumeClaim: {claimName: sectorwire-models}
      containers:
        - name: poll
          image: sectorwire
          args: [poll]
          envFrom:
            - configMapRef: {name: sectorwire}
            - secretRef: {name: sectorwire}
          ports:
            - {name: metrics-poll, containerPort: 9471}
          startupProbe:
            httpGet: {path: /healthz, port: 9471}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: 9471}
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /data}
            - {name: models, mountPath: /models}
            - {name: tmp, mountPath: /tmp}
        - name: rebuild
          image: sectorwire
          args: [rebuild, --every, 6h, --wait]
          envFrom:
            - configMapRef: {name: sectorwire}
            - secretRef: {name: sectorwire}
          ports:
            - {name: metrics-rebuild, containerPort: 9473}
          startupProbe:
            httpGet: {path: /healthz, port: 9473}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: 9473}
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /data}
            - {name: models, mountPath: /models}
            - {name: tmp, mountPath: /tmp}
        - name: serve
          image: sectorwire
          args: [serve, --host, 0.0.0.0]
          envFrom:
            - configMapRef: {name: sectorwire}
            - secretRef: {name: sectorwire}
          ports:
            - {name: metrics-serve, containerPort: 9474}
            - {name: console, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: 9474}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: 9474}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: 9474}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 100m, memory: 384Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /data}
            - {name: models, mountPath: /models}
            - {name: tmp, mountPath: /tmp}
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 30Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: sectorwire
spec:
  selector: {app.kubernetes.io/name: sectorwire, app.kubernetes.io/component: home}
  # While Kafka is away the pod is not ready, and the console is where to see why.
  publishNotReadyAddresses: true
  ports:
    - {name: console, port: 8080, targetPort: console}
