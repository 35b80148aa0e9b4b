"""One match and its clocks. It knows neither gRPC nor the store: it talks to each bot through a `Seat`."""
