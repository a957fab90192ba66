/**
 * Tells a reply from a push, on a socket, an event stream or a worker. Nothing in a message says which it is,
 * so this goes by the ids in it, by who is waiting, and by the kinds of message that have come unasked.
 */

import { type Context, isActor, PAGE, resume } from "../causes";
import { clearTimer, keys, now, setTimer } from "../natives";
import { config } from "../protocol";

// A reply often comes as several messages.
const LINGER_MS = 120;
const LEAST_PATIENCE_MS = 5000;
// After a question is given up on, a message of a new kind may still be its answer.
const DOUBT_MS = 25_000;
const MOST_KINDS = 200;
const MOST_QUESTIONS = 500;
const KIND_KEYS = ["type", "event", "op", "action", "kind", "method", "cmd"];
const ID_KEYS = ["id", "requestId", "request_id", "callId", "ref"];
const memberPattern = (names: string[]) => new RegExp(`"(?:${names.join("|")})"\\s*:\\s*"?([^",}]{1,64})`);
const KIND_MEMBER = memberPattern(KIND_KEYS);
const ID_MEMBER = memberPattern(ID_KEYS);

export interface Shape {
  kind: string;
  id?: string;
}

interface Question extends Shape {
  context: Context;
  at: number;
  transitions: number;
  /** A message that may have been its answer has gone to another. */
  isDoubtful?: boolean;
  drop(): void;
}

export function shapeOf(data: unknown): Shape {
  if (typeof data === "string") {
    const start = data.slice(0, 500);
    const skeleton = /^\d*\{/.test(start) ? String(start.match(/"\w+"(?=\s*:)/g)?.slice(0, 3)) : start;
    const words = KIND_MEMBER.exec(start)?.[1] ?? skeleton.replace(/[\d.]+/g, "").split(/[,:](?!")|\s/)[0];
    return { kind: words?.slice(0, 60) ?? "", id: ID_MEMBER.exec(start)?.[1] };
  }
  if (typeof data !== "object" || data === null) return { kind: typeof data };
  if (Array.isArray(data)) return { kind: typeof data[0] === "string" ? data[0].slice(0, 60) : "list" };
  if (ArrayBuffer.isView(data)) return { kind: "binary" };
  const member = (names: string[]) =>
    names.map((name) => Reflect.get(data, name)).find((value) => /string|number/.test(typeof value));
  return { kind: String(member(KIND_KEYS) ?? keys(data).slice(0, 3)), id: member(ID_KEYS)?.toString() };
}

export class Conversation {
  private questions: Question[] = [];
  /** For each kind that came unasked, when it last did and how long after the one before. */
  private readonly pushes = new Map<string, { at: number; gap?: number }>();
  /** For each kind of question, the kind of its last answer, or null if none came. */
  private readonly answers = new Map<string, string | null>();
  private last: { question: Question; sureUntil: number; until: number; stop(): void } | undefined;

  /** Notes a message that may be answered, and returns the way to forget it. Only `what` can be pending. */
  ask(
    context: Context,
    shape: Shape,
    what: string | undefined,
    wait = config.settle * 1000,
    also?: () => void,
  ): () => void {
    const { cause } = context;
    const isSilent = this.answers.get(shape.kind) === null;
    if (isSilent && !isActor(cause)) return () => {};
    const promised = what !== undefined && !isSilent;
    const release = isSilent ? () => {} : cause.hold({ what, slow: true });
    const question: Question = {
      ...shape,
      context,
      at: now(),
      transitions: cause.transitions,
      drop: () => {
        if (!this.questions.includes(question)) return;
        this.questions = this.questions.filter((other) => other !== question);
        clearTimer(expiry);
        release();
        also?.();
      },
    };
    const giveUp = () => {
      if (!this.answers.has(shape.kind)) remember(this.answers, shape.kind, null);
      if (promised && isActor(cause))
        this.last = { question, sureUntil: 0, until: now() + DOUBT_MS, stop() {} };
      question.drop();
    };
    const expiry = setTimer(giveUp, promised && isActor(cause) ? Math.max(wait, LEAST_PATIENCE_MS) : wait);
    if (this.questions.push(question) > MOST_QUESTIONS) this.questions[0]?.drop();
    return question.drop;
  }

  /** Enters the context of whoever the message is for. */
  receive(shape: Shape): void {
    const named = shape.id === undefined ? undefined : this.questions.find(({ id }) => id === shape.id);
    const asking = this.questions.filter(({ context }) => isActor(context.cause));
    const asker = asking.find(({ at }) => now() - at < config.settle * 1000) ?? asking[0];
    if (named) this.answer(named, shape, false);
    else if (asker) this.receiveWhileAsking(shape, asker, asking);
    else this.receiveUnasked(shape);
  }

  private receiveWhileAsking(shape: Shape, asker: Question, asking: Question[]): void {
    const expected = this.answers.get(asker.kind);
    const push = this.pushes.get(shape.kind);
    const isOnBeat = push?.gap !== undefined && Math.abs(now() - push.at - push.gap) < push.gap / 4;
    const rival = this.pageQuestionFor(shape);
    const isRoutine = rival !== undefined && this.answers.has(rival.kind);
    const isDistinct = expected !== shape.kind && rival?.kind !== asker.kind;
    if (isRoutine && (rival.at < asker.at || (isDistinct && (push || expected))))
      this.answer(rival, shape, false);
    else if (push && (isOnBeat || (expected && isDistinct))) this.push(shape);
    else if (push || rival) {
      // The real answer may be yet to come, so the step goes on waiting.
      resume({ ...asker.context, uncertain: true });
      asker.isDoubtful ||= !isDistinct;
      if (push) this.notePush(shape);
      rival?.drop();
    } else {
      if (asking.some(({ context }) => context.cause !== asker.context.cause))
        for (const each of asking) each.isDoubtful = true;
      this.answer(asker, shape, asker.isDoubtful === true);
    }
  }

  private receiveUnasked(shape: Shape): void {
    const { last } = this;
    const isKnown = this.pushes.has(shape.kind);
    const question = this.pageQuestionFor(shape);
    const isRoutine = question !== undefined && this.answers.has(question.kind);
    if (last && !isKnown && !isRoutine && now() < last.sureUntil) this.answer(last.question, shape, false);
    else if (question) this.answer(question, shape, false);
    else if (last && !isKnown && now() < last.until) {
      resume({ ...last.question.context, uncertain: true });
      last.stop();
    } else this.push(shape);
  }

  /** Returns the page's own question, such as a heartbeat, that this may be the answer to. */
  private pageQuestionFor(shape: Shape): Question | undefined {
    const own = this.questions.filter(({ context }) => !isActor(context.cause));
    const isNew = !this.pushes.has(shape.kind);
    return (
      own.find(({ kind }) => this.answers.get(kind) === shape.kind) ??
      own.find(({ kind }) => isNew && !this.answers.has(kind))
    );
  }

  /** Nothing more will be answered. Returns who was waiting, if anybody was. */
  end(): Context | undefined {
    const [first] = this.questions;
    for (const question of this.questions) question.drop();
    return first?.context;
  }

  private push(shape: Shape): void {
    this.notePush(shape);
    resume({ cause: PAGE, pushed: true });
  }

  private notePush({ kind }: Shape): void {
    const earlier = this.pushes.get(kind);
    remember(this.pushes, kind, { at: now(), gap: earlier && now() - earlier.at });
  }

  private answer(question: Question, shape: Shape, uncertain: boolean): void {
    const { cause } = question.context;
    resume({ ...question.context, uncertain: uncertain || question.context.uncertain });
    if (this.questions.includes(question) && !uncertain) remember(this.answers, question.kind, shape.kind);
    if (isActor(cause)) {
      const release = cause.hold({ slow: true });
      const hadAnswered = cause.settling !== undefined;
      // A reply that nobody awaited and that changed nothing only acknowledges, and the real one follows.
      const timer = setTimer(
        () => (hadAnswered && cause.transitions === question.transitions) || release(),
        LINGER_MS,
      );
      if (this.last?.question.context.cause === cause) this.last.stop();
      const stop = () => {
        clearTimer(timer);
        release();
      };
      this.last = { question, sureUntil: now() + LINGER_MS, until: now() + config.settle * 1000, stop };
    } else if (question.context.repeats) this.notePush(shape);
    question.drop();
  }
}

function remember<T>(known: Map<string, T>, kind: string, value: T): void {
  known.delete(kind);
  known.set(kind, value);
  if (known.size > MOST_KINDS) known.delete(known.keys().next().value ?? "");
}
