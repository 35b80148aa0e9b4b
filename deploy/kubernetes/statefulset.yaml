# A tournament has one runner at a time. A StatefulSet stops the old pod before it starts the new one.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hustings
spec:
  replicas: 1
  serviceName: hustings-pages
  # By default, a pod that never became ready would hold up the change that mends it.
  podManagementPolicy: Parallel
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      terminationGracePeriodSeconds: 90  # longer than HUSTINGS_DRAIN
      automountServiceAccountToken: false
      enableServiceLinks: false  # they would be HUSTINGS_* variables too
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: hustings
          image: hustings
          args: [serve]
          envFrom:
            - configMapRef: { name: hustings }
          ports:
            - { name: bots, containerPort: 50051 }
            - { name: pages, containerPort: 8080 }
            - { name: probes, containerPort: 8081 }
          # An upgrade of a large store comes before the first answer.
          startupProbe:
            httpGet: { path: /healthz, port: probes }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /healthz, port: probes }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: probes }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          # Requests equal limits, so that no neighbour takes time that is on a bot's clock.
          resources:
            requests: { cpu: "2", memory: 2Gi, ephemeral-storage: 1Gi }
            limits: { cpu: "2", memory: 2Gi, ephemeral-storage: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/hustings }
            - { name: tmp, mountPath: /tmp }
            - { name: store, mountPath: /run/secrets/store, readOnly: true }
            - { name: tokens, mountPath: /run/secrets/tokens, readOnly: true }
            - { name: tls, mountPath: /run/secrets/tls, readOnly: true }
      volumes:
        - name: tmp
          emptyDir: {}
        - name: store
          secret: { secretName: hustings-store }
        - name: tokens
          secret: { secretName: hustings-tokens }
        - name: tls
          secret: { secretName: hustings-tls }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
