export function Brand() {
  return (
    <span class="brand">
      <svg viewBox="0 0 32 32" width="24" height="24" aria-hidden="true">
        <rect width="32" height="32" rx="8" fill="#3b5bdb" />
        <path d="M12 9.5v13l11-6.5z" fill="#fff" />
      </svg>
      Renderhall
    </span>
  );
}
