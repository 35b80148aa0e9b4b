"""Write a bot in Python, and connect it to a referee. A whole one:

```python
from hustings_bots import Bot, run

class Mine(Bot):
    def move(self, turn):
        return turn.suggest("greedy")

if __name__ == "__main__":
    run(Mine)
```
"""

from hustings.builtin_bots import builtin_names
from hustings_bots.bot import Bot
from hustings_bots.builtin_bots import builtin
from hustings_bots.client import run
from hustings_bots.local import ask, play
from hustings_bots.turn import Fault, Result, Turn

__all__ = ["Bot", "Fault", "Result", "Turn", "ask", "builtin", "builtin_names", "play", "run"]
