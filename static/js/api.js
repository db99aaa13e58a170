export const projectApi = `/api/projects/${document.body.dataset.project}/`;
const TIMEOUT_MS = 30_000;

/** `status` is 0 when the server could not be reached. `code` names the kind of refusal, where the server does. */
export class ApiError extends Error {
  constructor(status, body) {
    super(sentences(body?.detail ?? body).join(" ") || `HTTP ${status}`);
    this.status = status;
    this.code = body?.code;
  }
}

function sentences(body) {
  if (!body) return [];
  return typeof body === "object" ? Object.values(body).flatMap(sentences) : [String(body)];
}

/** Resolves to `{ data, headers }`, with no data for a 204, or rejects with an ApiError. */
export async function request(method, url, body) {
  const options = {
    method,
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  };
  let response;
  let data = null;
  try {
    response = await fetch(url, options);
    const isJson = response.headers.get("Content-Type")?.includes("json");
    if (isJson && response.status !== 204) data = await response.json();
  } catch (error) {
    throw new ApiError(0, error.message);
  }
  if (!response.ok) throw new ApiError(response.status, data);
  return { data, headers: response.headers };
}

export const get = async (url) => (await request("GET", url)).data;
export const post = async (url, body) => (await request("POST", url, body)).data;

/** From the cookie, which stays right when the person signs in again in another tab. */
function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
}
