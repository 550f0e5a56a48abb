const SAMPLES = 64;
const SAMPLE_BYTES = 2048;

/** An upload's two addresses, as `create_upload` gives them. */
export type Link = { pageUrl: string; resumableUrl: string };

export type Status = {
  state: 'uploading' | 'probing' | 'ready' | 'failed';
  name?: string;
  size?: number;
  receivedBytes: number;
  error?: { message: string };
};

/** The server has said no, so asking again would not help. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    body: string,
  ) {
    super(messageIn(body) ?? `The server answered HTTP ${status}.`);
  }
}

/** A 409 or a 423 means that the server is still storing the end of a request that broke. */
export const isRefusal = (status: number) => status >= 400 && status < 500 && ![408, 409, 423, 429].includes(status);

export async function readStatus({ pageUrl }: Link): Promise<Status> {
  return (await (await ask(`${pageUrl}/file`)).json()) as Status;
}

/** Tells the server which file is coming. It keeps what it has only if that came from this one. */
export async function announce({ pageUrl }: Link, file: File): Promise<void> {
  const query = new URLSearchParams({ name: file.name, size: String(file.size) });
  // A phone gives a file a new date each time that it is picked, and two exports of one edit can share name and size.
  const starts = Array.from({ length: SAMPLES }, (_, index) => Math.floor((file.size * index) / SAMPLES));
  const samples = new Blob(starts.map((start) => file.slice(start, start + SAMPLE_BYTES)));
  await ask(`${pageUrl}/file?${query}`, { method: 'PUT', body: await samples.arrayBuffer() });
}

async function ask(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

function messageIn(body: string): string | undefined {
  try {
    return (JSON.parse(body) as Pick<Status, 'error'>).error?.message;
  } catch {
    return undefined;
  }
}
