# There is no other pod to turn to, so both lead to this one even while it is not ready: a bot must be able to rejoin
# its match during a drain, and Prometheus to see that the store is down.
apiVersion: v1
kind: Service
metadata:
  name: hustings-bots
spec:
  type: LoadBalancer
  publishNotReadyAddresses: true
  ports:
    - { name: bots, port: 50051, targetPort: bots }
---
# It speaks TLS for your Ingress, and plain HTTP for your Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: hustings-pages
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  ports:
    - { name: pages, port: 8080, targetPort: pages }
