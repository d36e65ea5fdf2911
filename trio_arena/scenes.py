"""What a game's `scene(view)` is made of. It returns a list of `Grid`, `Row` and `Text`."""

from trio_arena.engine.scenes import Button, Card, Die, Grid, Row, Square, Text

__all__ = ["Button", "Card", "Die", "Grid", "Row", "Square", "Text"]
