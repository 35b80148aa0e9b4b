"""What entrants may ask of a server, besides play: to sign up, to practise, and to read their own bot's records."""
