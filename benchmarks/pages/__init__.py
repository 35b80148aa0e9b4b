"""How soon the pages answer, and what their readers cost the bots."""
