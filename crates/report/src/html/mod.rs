//! A [`Document`] as one page that needs no other file and no script.

use itertools::Itertools;

use crate::document::Block;
use crate::table::Fit;
use crate::wording::printable;
use crate::{Cell, Change, Document, Listing, Table};

/// Rows of a table, and characters of a source line, beyond which a page only grows.
const MOST_ROWS: usize = 500;
const LONGEST_LINE: usize = 400;

impl Document {
    /// The whole page.
    pub fn html(&self) -> String {
        let (command, headline) = (escaped(&self.command), escaped(&self.headline));
        let facts =
            self.facts.iter().map(|(label, text)| element("dt", label) + &element("dd", text));
        let sections = self.sections.iter().map(|section| {
            let blocks: String = section.blocks.iter().map(block).collect();
            format!("<section>{}{blocks}</section>\n", element("h2", &section.heading))
        });
        format!(
            include_str!("page.html"),
            command = command,
            headline = headline,
            style = include_str!("page.css"),
            facts = facts.collect::<String>(),
            warnings = warnings(&self.warnings),
            sections = sections.collect::<String>(),
        )
    }
}

/// Text that stays text in an element or a quoted attribute, in HTML and in SVG.
pub(crate) fn escaped(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    entities.iter().fold(printable(text).into_owned(), |text, (sign, entity)| {
        if text.contains(*sign) { text.replace(*sign, entity) } else { text }
    })
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", escaped(text))
}

fn warnings(warnings: &[String]) -> String {
    if warnings.is_empty() {
        return String::new();
    }
    let items: String = warnings.iter().take(MOST_ROWS).map(|text| element("li", text)).collect();
    let summary = element("summary", &crate::wording::count(warnings.len(), "warning"));
    let open = if warnings.len() <= 2 { " open" } else { "" };
    format!(r#"<details class="warnings"{open}>{summary}<ul>{items}</ul></details>"#)
}

fn block(block: &Block) -> String {
    match block {
        Block::Text(text) => element("p", text),
        Block::Legend(text) => format!(r#"<p class="legend">{}</p>"#, escaped(text)),
        Block::Table(rows) => table(rows),
        Block::Diff(changes) => {
            format!(r#"<div class="diff">{}</div>"#, changes.iter().map(change).join(""))
        }
        Block::Listing(lines) => listing(lines),
        Block::Picture(picture, caption) => {
            let caption = element("figcaption", caption);
            format!(r#"<figure>{caption}<div class="scroll">{}</div></figure>"#, picture.svg())
        }
    }
}

fn table(table: &Table) -> String {
    if table.rows.is_empty() {
        return String::new();
    }
    let class = |fit: &Fit| match fit {
        Fit::Name => r#" class="name""#,
        Fit::Text => "",
        Fit::Number => r#" class="number""#,
    };
    let headings =
        table.columns.iter().map(|(h, fit)| format!("<th{}>{}</th>", class(fit), escaped(h)));
    let row = |cells: &Vec<Cell>| {
        let cells = cells.iter().zip(&table.columns);
        let cells =
            cells.map(|(content, (_, fit))| format!("<td{}>{}</td>", class(fit), cell(content)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let kept = &table.rows[..table.rows.len().min(MOST_ROWS)];
    let (first, rest) = kept.split_at(table.top.min(kept.len()));
    let toggle = match rest.len() {
        0 => String::new(),
        more => format!(r#"<label><input type="checkbox"> Show {more} more</label>"#),
    };
    format!(
        r#"<div class="table"><div class="scroll"><table><thead><tr>{}</tr></thead><tbody>{}</tbody><tbody class="rest">{}</tbody></table></div>{toggle}{}</div>"#,
        headings.collect::<String>(),
        first.iter().map(row).collect::<String>(),
        rest.iter().map(row).collect::<String>(),
        table.remainder(kept.len()).map(|text| element("small", &text)).unwrap_or_default(),
    )
}

fn cell(cell: &Cell) -> String {
    let text = escaped(&cell.text());
    match cell {
        Cell::Share(share) => {
            format!(r#"{text}<i class="bar" style="--share:{:.3}"></i>"#, unit(*share))
        }
        _ => text,
    }
}

fn change(Change { name, from, to, remark }: &Change) -> String {
    let (name, from, to, remark) = (escaped(name), escaped(from), escaped(to), escaped(remark));
    format!("<del>- {name} = {from}</del><ins>+ {name} = {to}<small>{remark}</small></ins>")
}

fn listing(listing: &Listing) -> String {
    let mut rows = String::new();
    let mut previous = None;
    for line in &listing.lines {
        if previous.replace(line.number).is_some_and(|before| line.number.abs_diff(before) > 1) {
            rows += "<tr><td></td><td>⋮</td><td></td></tr>";
        }
        let code: String = line.text.replace('\t', "    ").chars().take(LONGEST_LINE).collect();
        rows += &format!(
            "<tr style=\"--shade:{:.2}\">{}<td>{}</td>{}</tr>\n",
            unit(line.shade),
            element("td", &line.margin),
            line.number,
            element("td", &code),
        );
    }
    let file = element("h3", &listing.file);
    format!(r#"{file}<div class="scroll"><table class="source">{rows}</table></div>"#)
}

/// A number forced between 0 and 1.
pub(crate) fn unit(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number.clamp(0.0, 1.0) }
}
