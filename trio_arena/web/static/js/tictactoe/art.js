import { circle, cross, path, posterOf } from "../parts/art.js";

export const EMBLEM = "M4 4l7 7M11 4l-7 7M16.5 12.5a4 4 0 1 0 0 8a4 4 0 0 0 0-8";

export const poster = () =>
  posterOf(
    path("bars", "M160 17v116M200 17v116M122 55h116M122 95h116"),
    cross("cross", 140, 35, 9),
    cross("cross", 180, 75, 9),
    cross("cross", 220, 115, 9),
    circle("nought", 220, 35, 10),
    circle("nought", 140, 75, 10),
  );
