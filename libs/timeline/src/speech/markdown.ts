import { decode } from 'html-entities';
import { Lexer, type MarkedToken, type Token } from 'marked';
import { checkShape } from './markdown-limits.js';
import { endingIn, linesOf, PAUSES, type Line } from './sentences.js';

const FRONT_MATTER = /^---\n[\w-]+:.*\n(?:.*\n){0,100}?---\n/;
/** Only common tags, so that "press <Enter>" keeps its word. */
const MARKUP =
  /<!--[^]*?(?:-->|$)|<\/?(?:[abipu]|br|center|code|div|em|h[1-6r]|img|small|span|strong|su[bp])(?:[\s/][^<>]*)?>/gi;
const MAX_TITLE_CHARACTERS = 200;

/** Markdown as the lines that a narrator would read. Each heading is read, and starts a chapter. */
export function linesOfMarkdown(markdown: string, name: string): Line[] {
  const text = markdown.replaceAll(/\r\n?/g, '\n').replace(FRONT_MATTER, '');
  checkShape(text, name);
  const lines = Lexer.lex(text).flatMap(blockLines);
  return lines.map((line, index) => (lines[index + 1]?.chapter ? { ...line, pause: PAUSES.heading } : line));
}

function blockLines(block: Token): Line[] {
  const token = block as MarkedToken;
  if (token.type === 'blockquote') return token.tokens.flatMap(blockLines);
  if (token.type === 'list') {
    return token.items.flatMap(({ tokens }, index) => {
      const [first, ...rest] = tokens.flatMap(blockLines);
      const number = token.ordered ? `${Number(token.start) + index}. ` : '';
      return first ? [{ ...first, text: number + first.text }, ...rest] : linesOf(number);
    });
  }
  if (token.type === 'table') {
    return [token.header, ...token.rows].flatMap((row) => linesOf(row.map(({ tokens }) => wordsIn(tokens)).join(', ')));
  }
  const lines = linesOf(wordsIn([token]));
  if (token.type !== 'heading' || !lines[0]) return lines;
  const title = wordsIn([token]).replaceAll(/\s+/g, ' ').trim();
  const chapter = title.slice(0, MAX_TITLE_CHARACTERS).toWellFormed();
  return endingIn(lines.with(0, { ...lines[0], chapter }), PAUSES.heading);
}

function wordsIn(tokens: Token[]): string {
  const wordsOf = (token: MarkedToken): string => {
    if (token.type === 'image') return '';
    if (token.type === 'br') return ' ';
    if (token.type === 'html')
      return decode(token.text.replaceAll(MARKUP, token.block || token.text.startsWith('<br') ? ' ' : ''));
    if ('tokens' in token && token.tokens) return wordsIn(token.tokens);
    return 'text' in token ? decode(token.text) : '';
  };
  return (tokens as MarkedToken[]).map(wordsOf).join('');
}
