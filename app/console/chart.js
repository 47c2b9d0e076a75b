// Counts of decisions by day, as stacked bars.

import { amended } from "./api.js";
import { svg } from "./dom.js";
import { number, shortDay, t, term } from "./words.js";

const OUTCOMES = ["accepted", "pending", "rejected", "withdrawn"];
const [WIDEST, LABEL_WIDTH] = [1120, 90];

export const total = (rows) => rows.reduce((sum, { count }) => sum + count, 0);

/** One stacked bar for each day, filling a box. */
function bars(rows, days, { x, y, width, height, most }) {
  const [step, byDay] = [width / days.length, Map.groupBy(rows, ({ day }) => day)];
  return days.map((day, at) => {
    let top = y + height;
    return OUTCOMES.map((outcome) => {
      const count = total((byDay.get(day) ?? []).filter((row) => row.outcome === outcome));
      const tall = count && Math.max(1.5, (count / most) * height);
      const box = { x: x + (at + 0.14) * step, y: (top -= tall), width: step * 0.72, height: tall };
      return count > 0 && svg("rect", { ...box, "data-tone": outcome });
    });
  });
}

const busiest = (rows) => Math.max(...[...Map.groupBy(rows, ({ day }) => day).values()].map(total));

export function spark(rows, days) {
  const box = { x: 0, y: 0, width: 180, height: 22, most: busiest(rows) };
  return svg("svg", { class: "spark", viewBox: "0 0 180 22" }, bars(rows, days, box));
}

/** Each day with decisions is a link, over the chart's whole height. */
export function chart(rows, days, chosen) {
  const peak = busiest(rows);
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(peak)) - 1);
  const width = Math.min(WIDEST, innerWidth - 64);
  const box = { x: 48, y: 10, width: width - 70, height: 150, most: Math.ceil(peak / unit) * unit };
  const step = box.width / days.length;
  const rule = (share) => {
    const y = box.y + box.height * (1 - share);
    return [
      svg("line", { x1: box.x, x2: box.x + box.width, y1: y, y2: y }),
      svg("text", { x: box.x - 8, y: y + 4, "text-anchor": "end" }, number(box.most * share)),
    ];
  };
  const every = Math.ceil(LABEL_WIDTH / step);
  const label = (day, at) => {
    const spot = { x: box.x + (at + 0.5) * step, y: 180, "text-anchor": "middle" };
    return (days.length - 1 - at) % every === 0 && svg("text", spot, shortDay(day));
  };
  const column = (day, at) => {
    const own = rows.filter((row) => row.day === day);
    const groups = [...Map.groupBy(own, ({ outcome }) => outcome)];
    const counts = groups.map(([outcome, some]) => `${term(outcome)} ${number(total(some))}`);
    const href = amended({ day: day === chosen ? null : day, reason: null, offset: null });
    return (
      own.length > 0 &&
      svg(
        "a",
        { href, class: "day", "aria-current": day === chosen && "date" },
        svg("title", {}, [shortDay(day), ...counts].join(" · ")),
        svg("rect", { x: box.x + at * step, y: 0, width: step, height: box.y + box.height }),
      )
    );
  };
  const frame = { class: "chart", viewBox: `0 0 ${width} 186`, "aria-label": t("overTime") };
  const drawn = [[0, 0.5, 1].map(rule), days.map(column), bars(rows, days, box), days.map(label)];
  return svg("svg", frame, drawn);
}
