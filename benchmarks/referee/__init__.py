"""The referee's speed and memory, beside a bare `grpc.aio` server that has the same messages and the same clients."""
