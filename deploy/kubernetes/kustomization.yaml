# docs/deploying.md says how to make the three secrets that this needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hustings
resources:
  - namespace.yaml
  - statefulset.yaml
  - services.yaml
labels:
  - pairs: { app.kubernetes.io/name: hustings }
    includeSelectors: true

images:
  - name: hustings
    newName: registry.example.org/hustings  # where you pushed it
    newTag: 0.1.0

# Any setting of `hustings serve` can go here. A change restarts the server.
configMapGenerator:
  - name: hustings
    literals:
      - HUSTINGS_PUBLIC_ADDRESS=cup.example.org:50051  # the name on your certificate
      - HUSTINGS_DRAIN=60s  # keep it 30 seconds under terminationGracePeriodSeconds
      - HUSTINGS_STORE_FILE=/run/secrets/store/url  # without this, the store is SQLite on the volume
      - HUSTINGS_PRESET_TOKENS=/run/secrets/tokens
      - HUSTINGS_TLS_CERT=/run/secrets/tls/tls.crt
      - HUSTINGS_TLS_KEY=/run/secrets/tls/tls.key
