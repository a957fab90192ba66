import type { ReactNode } from "react";
import type { Product } from "../catalogue";

const INK = "#2b2621";
const LIGHT = "#ffe9ad";
const LEAF = "#4d7a55";

const line = (d: string, stroke = INK, strokeWidth = 3) => (
  <path d={d} fill="none" stroke={stroke} strokeWidth={strokeWidth} />
);
const beam = (d: string) => <path d={d} fill="#fffbe9" opacity=".75" />;

/** Drawn on a 200 by 150 stage whose floor is at 128. Shapes with no fill take the product's colour. */
const DRAWINGS: Record<string, ReactNode> = {
  dome: (
    <>
      {beam("M64 70h72l24 58H40z")}
      <circle cx="100" cy="70" r="11" fill={LIGHT} />
      <path d="M96 78h8l5 44H91z" />
      <rect x="78" y="121" width="44" height="7" rx="3.5" />
      <path d="M58 70a42 42 0 0 1 84 0z" />
      {line("M72 56a31 31 0 0 1 19-18", "#ffffff55")}
    </>
  ),
  task: (
    <>
      {beam("M108 66l36-20 40 82h-72z")}
      {line("M68 122L50 72l58-38")}
      <circle cx="50" cy="72" r="5" />
      <circle cx="125" cy="56" r="8" fill={LIGHT} />
      <path d="M103 29l13-7 7 11q18 1 23 13l-40 22q-7-12 3-27z" />
      <path d="M46 128q0-9 22-9t22 9z" />
    </>
  ),
  lantern: (
    <>
      <circle cx="100" cy="70" r="58" fill="#fffbe9" opacity=".6" />
      {line("M86 104l-8 24M114 104l8 24", INK, 2.5)}
      <ellipse cx="100" cy="70" rx="42" ry="40" fill={LIGHT} />
      {line(
        "M72 41q28 8 56 0M62 54q38 10 76 0M58 69q42 11 84 0M61 84q39 11 78 0M71 98q29 8 58 0",
        "currentColor",
        1.2,
      )}
      <rect x="88" y="27" width="24" height="5" rx="2" />
    </>
  ),
  arc: (
    <>
      {beam("M112 56h44l18 72H94z")}
      {line("M56 114V72c0-62 70-66 78-36", INK, 2.5)}
      <circle cx="134" cy="56" r="6" fill={LIGHT} />
      <path d="M112 56a22 22 0 0 1 44 0z" />
      <rect x="44" y="110" width="24" height="18" rx="2" fill="#fff" />
    </>
  ),
  pendant: (
    <>
      {beam("M62 86h76l24 42H38z")}
      {line("M100 0v42", INK, 2)}
      <circle cx="100" cy="86" r="10" fill={LIGHT} />
      <path d="M93 38h14v10l33 38H60l33-38z" />
    </>
  ),
  chair: (
    <>
      {line("M80 88l-8 39M120 88l8 39M77 110h46", "currentColor", 4.5)}
      {line("M80 84l-5-50M93 84l-2-54M107 84l2-54M120 84l5-50", "currentColor")}
      {line("M71 34q29-12 58 0", "currentColor", 9)}
      <rect x="68" y="82" width="64" height="8" rx="4" fill={INK} />
    </>
  ),
  table: (
    <>
      {line("M84 72l-14 55M116 72l14 55M100 72v50", "#a9743f", 4.5)}
      <rect x="56" y="64" width="88" height="9" rx="4.5" />
      <rect x="70" y="57" width="32" height="7" rx="1" fill="#c8643c" />
      <path d="M112 49h15v9a6 6 0 0 1-6 6h-3a6 6 0 0 1-6-6z" fill="#fff" />
    </>
  ),
  vase: (
    <>
      {line("M100 62q-2-24-18-38M101 62q4-20 20-30", LEAF, 2)}
      <circle cx="81" cy="23" r="6" fill="#e9b44c" />
      <circle cx="122" cy="31" r="5" fill="#e9b44c" />
      <path d="M90 56h20c-6 20 20 24 20 46 0 14-8 26-16 26H86c-8 0-16-12-16-26 0-22 26-26 20-46z" />
      {line("M72 103h56", "#ffffff66", 5)}
    </>
  ),
  clock: (
    <>
      <circle cx="100" cy="66" r="44" />
      <circle cx="100" cy="66" r="37" fill="#fffdf7" />
      {line("M100 34v5M100 93v5M68 66h5M127 66h5", "currentColor", 2)}
      {line("M85 55l15 11 21-17")}
    </>
  ),
  planter: (
    <>
      <path
        d="M100 88C84 66 88 36 102 20c12 20 10 46-2 68zM96 88C76 84 62 66 60 48c20 6 34 20 36 40zM104 88c2-20 16-34 36-38-2 18-16 34-36 38z"
        fill={LEAF}
      />
      <path d="M72 86h56l-6 42H78z" />
      {line("M85 94l2 26M95 94l1 26M105 94l-1 26M115 94l-2 26", "#00000022", 2.5)}
    </>
  ),
};

export function Art({ product }: { product: Product }) {
  return (
    <svg
      className="art"
      viewBox="0 0 200 150"
      preserveAspectRatio="xMidYMid slice"
      style={{ color: product.color }}
      aria-hidden="true"
    >
      <rect y="128" width="200" height="22" opacity=".14" />
      {DRAWINGS[product.art]}
    </svg>
  );
}
