export const CATEGORIES = ["hardware", "software", "services"];

/** Amounts are in dollars. */
export const ORDERS = [
  { id: "PO-2041", supplier: "Northfield Optics", category: "hardware", amount: 2480 },
  { id: "PO-2042", supplier: "Tidemark Maps", category: "software", amount: 360 },
  { id: "PO-2043", supplier: "Larch Surveying", category: "services", amount: 5200 },
  { id: "PO-2044", supplier: "Bolt and Bracket", category: "hardware", amount: 145 },
  { id: "PO-2045", supplier: "Plotline Analytics", category: "software", amount: 1290 },
  { id: "PO-2046", supplier: "Estuary Boat Hire", category: "services", amount: 780 },
  { id: "PO-2047", supplier: "Gauge Works", category: "hardware", amount: 1120 },
  { id: "PO-2048", supplier: "Coldstore Backup", category: "software", amount: 95 },
];

export const PAGES = [
  {
    title: "Summary",
    paragraphs: [
      "The estuary survey covered eleven kilometres of shoreline in four days, one day fewer than planned.",
      "The eastern bank has moved back by about two metres since the last survey. The western bank is stable.",
    ],
  },
  {
    title: "Method",
    paragraphs: [
      "Levels were taken every fifty metres at low tide, and checked against three fixed marks.",
      "Two gauges logged the water each minute. One failed on the third day and was replaced.",
    ],
  },
  {
    title: "Costs",
    paragraphs: [
      "Surveying services were the largest cost, followed by optics and the replacement gauge.",
      "Finishing early saved a day of boat hire, which kept the project within its budget.",
    ],
  },
  {
    title: "Next steps",
    paragraphs: [
      "Survey the eastern bank again after the winter storms, with marks every twenty metres.",
      "Keep one spare gauge on the boat, and share the readings with the harbour office.",
    ],
  },
];
