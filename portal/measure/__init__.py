"""How well a scene's references do, against labels or the team's own judgement."""
