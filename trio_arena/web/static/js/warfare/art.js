import { circle, cross, path, posterOf } from "../parts/art.js";

export const EMBLEM = "M12 5a7 7 0 1 0 0 14a7 7 0 0 0 0-14M12 2v6M12 16v6M2 12h6M16 12h6";

export const poster = () =>
  posterOf(
    [62, 100, 140, 180].map((r) => circle("rule", 180, 75, r)),
    circle("foe", 82, 50, 11),
    circle("foe", 268, 112, 11),
    circle("foe", 304, 42, 11),
    cross("fallen", 112, 118, 6),
    cross("fallen", 238, 32, 6),
    cross("fallen", 44, 104, 6),
    circle("hot", 180, 75, 13),
    circle("sight", 180, 75, 32),
    path("sight", "M180 31v22M180 97v22M136 75h22M202 75h22"),
  );
