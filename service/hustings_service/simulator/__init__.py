"""The rules as a gRPC service, for an entrant to run beside a bot in any language."""
