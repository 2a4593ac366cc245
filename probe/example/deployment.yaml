# The example consumer under its liveness probe. Replace the image and the brokers.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example-consumer
spec:
  replicas: 3
  selector:
    matchLabels:
      app: example-consumer
  template:
    metadata:
      labels:
        app: example-consumer
    spec:
      containers:
        - name: consumer
          image: example-consumer
          args:
            - -brokers=kafka:9092
            - -stall-after=1m
            - -listen=:8080 # the kubelet calls the pod's address, so loopback would not do
          ports:
            - name: health
              containerPort: 8080
          # The window is the tolerance for a slow consumer. The threshold only has to outlast a lost request, so three
          # periods fit in half a window.
          livenessProbe:
            httpGet:
              path: /livez
              port: health
            periodSeconds: 10
            failureThreshold: 3
            timeoutSeconds: 1
            # A hung handler does not finish on SIGTERM, and its partitions wait until the process is gone.
            terminationGracePeriodSeconds: 10
