"""What the organiser and the entrants may ask of a server over gRPC, besides play."""
