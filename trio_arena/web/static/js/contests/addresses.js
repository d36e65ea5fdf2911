// Where a contest's pages are. A name may hold any character, so it is always a parameter.

const withQuery = (path, query) => `${path}?${new URLSearchParams(query)}`;

export const contestPage = ({ id }) => `/contests/${id}`;
export const memberPage = ({ id }, name) => withQuery(`/contests/${id}/member`, { name });
export const playPage = ({ id }, bot) => withQuery(`/contests/${id}/play`, { bot });
export const versionPage = ({ contest, number }) => `/contests/${contest}/versions/${number}`;

/** The list of a league's games, by { player, opponent, result }. */
export const gamesPage = (league, filters) => withQuery(`/leagues/${league}/games`, filters);
