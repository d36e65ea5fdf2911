"""The games of OpenSpiel, as `openspiel:NAME`. The library is imported when one is named."""
