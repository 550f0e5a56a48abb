/** Why a decoded text cannot be used, if some of its bytes were in another encoding. */
export function encodingFault(text: string): string | undefined {
  const at = text.indexOf('\ufffd');
  if (at < 0) return undefined;
  const near = JSON.stringify(text.slice(Math.max(0, at - 12), at + 12).toWellFormed());
  const cause = `its text is not UTF-8 or UTF-16 near ${near}, so it was probably saved in a Windows encoding.`;
  return `${cause} Save it as UTF-8 (in Excel, choose "CSV UTF-8").`;
}
