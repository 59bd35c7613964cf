import { t } from "@lingui/core/macro";
import type { ReactNode } from "react";
import { formatCount, formatNumber } from "../ui/format";
import type { Figures } from "./figures";
import { formatCost } from "./words";

interface Props {
  label: string;
  heading: string;
  lines: { key: string; name: ReactNode; figures: Figures }[];
}

export function Table({ label, heading, lines }: Props) {
  const count = (amount: number, className?: string) => (
    <td className={className} title={formatNumber(amount)}>
      {formatCount(amount)}
    </td>
  );
  return (
    <table className="usage-table" aria-label={label}>
      <thead>
        <tr>
          <th scope="col">{heading}</th>
          <th scope="col" className="usage-kind">{t`Input`}</th>
          <th scope="col" className="usage-kind">{t`Output`}</th>
          <th scope="col" className="usage-kind">{t`Cached`}</th>
          <th scope="col">{t`Tokens`}</th>
          <th scope="col">{t`Est. cost`}</th>
        </tr>
      </thead>
      <tbody>
        {lines.map(({ key, name, figures }) => (
          <tr key={key}>
            <th scope="row">{name}</th>
            {count(figures.input, "usage-kind")}
            {count(figures.output, "usage-kind")}
            {count(figures.cached, "usage-kind")}
            {count(figures.tokens)}
            <td>{formatCost(figures)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
