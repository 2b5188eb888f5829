"""Fast Abs RL: extract utterances, then rewrite each (Chen and Bansal, 2018)."""
