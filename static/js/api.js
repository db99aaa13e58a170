export const projectApi = `/api/projects/${document.body.dataset.project}/`;

/** `status` is 0 when the server could not be reached. */
export class ApiError extends Error {
  constructor(status, body) {
    super(sentences(body).join(" ") || `HTTP ${status}`);
    this.status = status;
  }
}

function sentences(body) {
  return body && typeof body === "object" ? Object.values(body).flatMap(sentences) : body ? [String(body)] : [];
}

/** Resolves to `{ data, headers }`, with no data for a 204, or rejects with an ApiError. */
export async function request(method, url, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken() };
  const options = { method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(30_000) };
  let response, data;
  try {
    response = await fetch(url, options);
    data = response.headers.get("Content-Type")?.includes("json") && response.status !== 204 ? await response.json() : null;
  } catch (error) {
    throw new ApiError(0, error.message);
  }
  if (!response.ok) throw new ApiError(response.status, data);
  return { data, headers: response.headers };
}

export const get = async (url) => (await request("GET", url)).data;
export const post = async (url, body) => (await request("POST", url, body)).data;
export const put = async (url, body) => (await request("PUT", url, body)).data;

/** From the cookie, which stays right when the person signs in again in another tab. */
function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
}
