"""The cases for peer-to-peer Battleships, and the referee of duels."""
