export interface Session {
  prompt(input: string, options: { responseConstraint: object; signal?: AbortSignal }): Promise<string>;
  destroy(): void;
}

type ModelAvailability = "unavailable" | "downloadable" | "downloading" | "available";

interface LanguageModel {
  availability(): Promise<ModelAvailability>;
  create(options: {
    initialPrompts: { role: "system"; content: string }[];
    signal?: AbortSignal;
    monitor(monitor: EventTarget): void;
  }): Promise<Session>;
}

function findModel(): LanguageModel | undefined {
  return (globalThis as { LanguageModel?: LanguageModel }).LanguageModel;
}

export async function modelAvailability(): Promise<ModelAvailability> {
  // It rejects where a permissions policy forbids the model.
  const availability = findModel()?.availability();
  return (await availability?.catch(() => undefined)) ?? "unavailable";
}

/** Downloads the model first if need be, which the browser allows only after a person's gesture. */
export function openSession(
  instructions: string,
  onProgress: (share: number) => void,
  signal?: AbortSignal,
): Promise<Session> {
  return (findModel() as LanguageModel).create({
    initialPrompts: [{ role: "system", content: instructions }],
    signal,
    monitor: (monitor) =>
      monitor.addEventListener("downloadprogress", (event) => onProgress((event as ProgressEvent).loaded)),
  });
}
