// Where a contest's pages are. A name may hold any character, so it is always a parameter.

const withQuery = (path, query) => `${path}?${new URLSearchParams(query)}`;

export const contestPage = ({ id }) => `/contests/${id}`;
export const memberPage = ({ id }, name) => withQuery(`/contests/${id}/member`, { name });
export const playPage = ({ id }, bot) => withQuery(`/contests/${id}/play`, { bot });
export const staffPage = ({ id }) => `/contests/${id}/staff`;

/** With `owner`, it is that entry's version, as the staff ask for it. `part` goes after the path. */
export function versionPage({ contest, number }, owner = null, part = "") {
  const path = `/contests/${contest}/versions/${number}${part}`;
  return owner ? withQuery(path, { for: owner }) : path;
}

/** The list of a league's games, by { player, version, opponent, result }. */
export const gamesPage = (league, filters) => withQuery(`/leagues/${league}/games`, filters);
