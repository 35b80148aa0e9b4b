"""What a game supplies so that `hustings.learning` can turn its views into numbers. It needs numpy."""
