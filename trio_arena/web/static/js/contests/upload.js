// Sending a member's file. It is not done with `fetch`, which cannot tell how far an upload is.

import { Refusal } from "../server.js";
import { sentence } from "../words.js";
import { sizeOf } from "./facts.js";

const TOO_LARGE = 413;
const UNREADABLE =
  "That cannot be read. If it is a folder, zip it. If it has changed, choose it again.";
const NO_ANSWER =
  "The server did not answer. If no new version appears below, hand the file in again.";
const PROXY_REFUSED = "The proxy in front of the server refused so large a file. Tell the host.";

const refused = (cause) => new Refusal(`Not handed in. ${cause}`);

/**
 * Resolves with the new version, or throws a `Refusal`. `progress` hears the share sent.
 * Staff name the `owner` for whom they hand in.
 */
export async function upload({ id, limits }, file, progress, owner = null) {
  if (file.size > limits.upload_mb * 2 ** 20) {
    const most = `An upload may have ${limits.upload_mb} MiB.`;
    throw refused(`${file.name} is too large, at ${sizeOf(file.size)}. ${most}`);
  }
  const bytes = await file.arrayBuffer().catch(() => {
    throw refused(UNREADABLE);
  });
  const request = new XMLHttpRequest();
  const query = new URLSearchParams({ filename: file.name, for: owner ?? "" });
  request.open("POST", `/actions/contests/${id}/versions?${query}`);
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => progress(loaded / (total || 1));
  await new Promise((ended) => {
    request.onloadend = ended;
    request.send(bytes);
  });
  const { response, status } = request;
  if (response?.error) throw refused(sentence(response.error));
  // The file may have arrived, even if the answer has not.
  if (!response) throw status === TOO_LARGE ? refused(PROXY_REFUSED) : new Refusal(NO_ANSWER);
  return response;
}
