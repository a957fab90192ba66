/** The ways in which a call to a supplied form ends without a result. An agent is told their messages. */

export class CallRefused extends Error {}
export class CallCancelled extends Error {}
