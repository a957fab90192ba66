/** Finds where two captures differ. Within a stretch of an array that moved, the inspector aligns the items. */

import { keys } from "../natives";
import type { Edit, Path, Plain, PlainObject } from "../protocol";
import { isPlainObject } from "./capture";

export function diff(before: Plain | undefined, after: Plain | undefined, path: Path, edits: Edit[]): void {
  if (before === after) return;
  if (after === undefined) edits.push(["remove", path]);
  else if (Array.isArray(before) && Array.isArray(after)) diffItems(before, after, path, edits);
  else if (isPlainObject(before) && isPlainObject(after)) diffMembers(before, after, path, edits);
  else edits.push(["set", path, after]);
}

function diffMembers(before: PlainObject, after: PlainObject, path: Path, edits: Edit[]): void {
  for (const key of keys(before)) {
    if (after[key] === undefined) edits.push(["remove", [...path, key]]);
  }
  keys(after).forEach((key, position) => {
    const member = after[key] as Plain;
    if (before[key] === undefined) edits.push(["set", [...path, key], member, position]);
    else if (before[key] !== member) diff(before[key], member, [...path, key], edits);
  });
}

function diffItems(before: Plain[], after: Plain[], path: Path, edits: Edit[]): void {
  if (before.length === after.length) {
    const changed: number[] = [];
    for (let index = 0; index < after.length; index++) {
      if (before[index] !== after[index] && !equal(before[index], after[index])) changed.push(index);
    }
    if (editedInPlace(before, after, changed)) {
      for (const index of changed) diff(before[index], after[index], [...path, index], edits);
      return;
    }
  }
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  while (start < shortest && equal(before[start], after[start])) start++;
  let kept = 0;
  while (kept < shortest - start && equal(before[before.length - 1 - kept], after[after.length - 1 - kept]))
    kept++;
  edits.push(["splice", path, start, before.length - kept - start, after.slice(start, after.length - kept)]);
}

/** Whether the items that differ stayed where they were: by their ids, or because they are too few for a shift. */
function editedInPlace(before: Plain[], after: Plain[], changed: number[]): boolean {
  const idAt = (items: Plain[], index: number) => (isPlainObject(items[index]) ? items[index].id : undefined);
  if (changed.some((index) => idAt(before, index) !== idAt(after, index))) return false;
  const span = (changed.at(-1) ?? 0) - (changed[0] ?? 0);
  return changed.length <= 1 + span / 4 || changed.every((index) => idAt(after, index) !== undefined);
}

export function equal(left: Plain | undefined, right: Plain | undefined): boolean {
  if (left === right) return true;
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => equal(item, right[index]));
  }
  if (!isPlainObject(left) || !isPlainObject(right)) return false;
  const names = keys(left);
  return names.every((name) => equal(left[name], right[name])) && names.length === keys(right).length;
}
