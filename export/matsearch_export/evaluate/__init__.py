"""How well the models do on what they have not seen."""
